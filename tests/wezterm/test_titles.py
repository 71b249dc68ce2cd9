from tests.other_agents import session
from tests.wezterm.test_wezterm import launch as launch
from tests.world import until


def test_a_panes_title_names_its_session(world, launch):
    made, wezterm = session(world, "opencode", "Fix the login"), launch()
    program = world.script("opencode", r"printf '\033]2;OC | Fix the login\007'; read -r line")
    pane = wezterm.tab(program, cwd=made.cwd)
    until(lambda: wezterm.statuses() == {made.id: ("idle", pane)})
