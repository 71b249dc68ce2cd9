-- Switcher for WezTerm: the keys, raising a window for a jump, and the glyphs on the tabs.
-- It talks to Switcher through small files, so that drawing never starts a program.

local wezterm = require 'wezterm'

local M = {}

local TICK_MS, RAISE_TRIES = 100, 40
local FIND_SWITCHER = [[
for program in "$(command -v switcher)" "$HOME/.local/bin/switcher" /opt/homebrew/bin/switcher /usr/local/bin/switcher; do
  [ -x "$program" ] && exec "$program" "$@"
done
echo 'switcher was not found. Install it, then use the lines from: switcher setup wezterm' >&2
exit 1]]
-- WezTerm closes a pane on any exit, which would hide the error.
local HOLD_ON_ERROR = '"$@" || { echo "Press Enter to close."; read -r _; }'
local CLOSE = '; "$WEZTERM_EXECUTABLE_DIR/wezterm" cli --no-auto-start kill-pane'

local command = { '/bin/sh', '-c', FIND_SWITCHER, 'sh' }
local user_config = {}
local board = {} -- What Switcher last published.

local function joined(...)
  local all = {}
  for _, list in ipairs { ... } do
    table.move(list, 1, #list, #all + 1, all)
  end
  return all
end

local function run_file(name)
  local state = os.getenv 'XDG_STATE_HOME' or ''
  if state:sub(1, 1) ~= '/' then
    state = wezterm.home_dir .. '/.local/state'
  end
  return state .. '/switcher/run/' .. name
end

local function own_file(prefix)
  return run_file(prefix .. '-' .. (os.getenv 'WEZTERM_UNIX_SOCKET' or ''):match '[^/]*$')
end

local function read(path)
  local file <close> = io.open(path)
  return file and file:read 'a'
end

local function write(path, text)
  local file = io.open(path .. '.new', 'w')
  if file then
    file:write(text)
    file:close()
    os.rename(path .. '.new', path)
  end
  return file ~= nil
end

local function parsed(text)
  local ok, value = pcall(wezterm.json_parse, text or '')
  return ok and type(value) == 'table' and value or nil
end

-- The keys

local function for_pane(pane)
  -- TMUX would be left over from whatever started WezTerm.
  return { '/usr/bin/env', '-u', 'TMUX', 'SWITCHER_PANE=' .. pane:pane_id() }
end

-- A tab of its own, because a split would resize the panes and undo a zoom.
local function open_picker(window, pane)
  if wezterm.GLOBAL.switcher_picker == pane:pane_id() then
    return
  end
  local client = parsed(read(run_file 'client'))
  local picker = joined(command, { 'popup' })
  if client and read(client[2]) then -- This one starts no Python.
    picker = joined(client, { '', tostring(pane:pane_id()) })
  end
  local tab, opened = window:mux_window():spawn_tab {
    args = joined({ '/bin/sh', '-c', HOLD_ON_ERROR .. (user_config.exit_behavior == 'Hold' and CLOSE or ''), 'sh' }, for_pane(pane), picker),
    cwd = wezterm.home_dir,
    domain = { DomainName = 'local' },
  }
  tab:set_title 'Switcher'
  wezterm.GLOBAL.switcher_picker = opened:pane_id()
end

local function go_next(_, pane)
  wezterm.background_child_process(joined(for_pane(pane), command, { 'next', '--from-key' }))
end

-- Jumping

-- Any program can print a user variable. So the value is only ever taken as the id of a pane to focus.
local function on_user_var(_, _, name, value)
  local id = name == 'switcher_focus' and math.tointeger(tonumber(value:match '^(%d+) %d+$' or ''))
  local found, pane = pcall(wezterm.mux.get_pane, id)
  if not (id and found and pane) then
    return
  end
  local window = pane:window()
  wezterm.mux.set_active_workspace(window:get_workspace())
  pane:activate()
  for _ = 1, RAISE_TRIES do -- Another workspace's windows take a moment to appear.
    local exists, gui = pcall(window.gui_window, window)
    if exists and gui then
      gui:focus()
      write(own_file 'raised', value)
      return
    end
    wezterm.sleep_ms(25)
  end
end

-- Attention

local focused_window, reported_focus, board_text

local function report_focus()
  local ok, id = pcall(function()
    return tostring(wezterm.mux.get_window(focused_window):active_pane():pane_id())
  end)
  local focus = ok and id or ''
  if focus ~= reported_focus and write(own_file 'signs/focus', focus) then
    reported_focus = focus
  end
end

local function take_board()
  local text = read(own_file 'board')
  if text == board_text then
    return
  end
  board_text, board = text, parsed(text) or {}
  local windows = wezterm.gui.gui_windows()
  for _, window in ipairs(windows) do
    -- A changed user variable is what makes WezTerm draw the tabs and the status again.
    local pane = window:mux_window():active_pane()
    pcall(pane.inject_output, pane, '\x1b]1337;SetUserVar=switcher_redraw=\x07')
  end
  for _, message in ipairs(board.messages or {}) do
    if windows[1] and message.number > (wezterm.GLOBAL.switcher_message or 0) then
      wezterm.GLOBAL.switcher_message = message.number
      windows[1]:toast_notification('Switcher', message.text, nil, 5000)
    end
  end
end

local watching = false

local function watch()
  -- Reloading the configuration starts another of these, and this one must then end.
  local generation = (wezterm.GLOBAL.switcher_generation or 0) + 1
  wezterm.GLOBAL.switcher_generation = generation
  if generation == 1 then
    wezterm.background_child_process(joined({ '/usr/bin/env', '-u', 'TMUX' }, command, { 'setup', 'wezterm', '--load' }))
  end
  while wezterm.GLOBAL.switcher_generation == generation do
    pcall(report_focus)
    pcall(take_board)
    wezterm.sleep_ms(TICK_MS)
  end
end

local function on_window_event(window)
  if window:is_focused() then
    focused_window = window:window_id()
  elseif focused_window == window:window_id() then
    focused_window = nil
  end
  if not watching then -- Only now, as `wezterm cli` reads the configuration too.
    watching = true
    wezterm.time.call_after(0, watch)
  end
end

--- The segment for a status bar, such as "◐ 2 ● 3".
function M.status()
  return board.summary or ''
end

--- The glyph of a tab's most urgent session, or "". It takes what format-tab-title is given.
function M.glyph(tab)
  return (board.glyphs or {})[tostring(tab.tab_id)] or ''
end

local function default_title(tab, config)
  local title = tab.tab_title ~= '' and tab.tab_title or tab.active_pane.title
  if config.show_tab_index_in_tab_bar then
    title = (tab.tab_index + (config.tab_and_split_indices_are_zero_based and 0 or 1)) .. ': ' .. title
  end
  return config.use_fancy_tab_bar and ' ' .. title or ' ' .. title .. ' '
end

-- WezTerm calls only the first format-tab-title handler. So one that comes after this is called from here.
local function decorate_tabs()
  local on, theirs = wezterm.on, nil
  on('format-tab-title', function(tab, tabs, panes, config, ...)
    local title, glyph = theirs and theirs(tab, tabs, panes, config, ...), M.glyph(tab)
    if glyph == '' then
      return title
    elseif type(title) == 'table' then
      return joined({ { Text = glyph } }, title)
    end
    return glyph .. (title or default_title(tab, config)):gsub('^ ?', ' ', 1)
  end)
  wezterm.on = function(event, handler)
    if event == 'format-tab-title' then
      theirs = theirs or handler
    else
      on(event, handler)
    end
  end
end

--- Options: key, mods, next_key, next_mods, command, glyphs. See docs/wezterm.md.
function M.apply_to_config(config, options)
  user_config, options = config, options or {}
  command = type(options.command) == 'string' and { options.command } or options.command or command
  local keys = {
    { key = options.key or 'S', mods = options.mods or 'CTRL|SHIFT', action = wezterm.action_callback(open_picker) },
    { key = options.next_key or 'J', mods = options.next_mods or 'CTRL|SHIFT', action = wezterm.action_callback(go_next) },
  }
  config.keys = joined(keys, config.keys or {}) -- The user's own come later, and so win.
  wezterm.on('user-var-changed', on_user_var)
  wezterm.on('update-status', on_window_event)
  wezterm.on('window-focus-changed', on_window_event)
  if options.glyphs ~= false then
    decorate_tabs()
  end
end

return M
