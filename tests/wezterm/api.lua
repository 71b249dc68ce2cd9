-- The part of WezTerm's Lua interface that the plugin and the tests use. Anything else is an error.
local gui, mux = ...
local handlers, callbacks = {}, 0

local function strict(name, fields)
  return setmetatable(fields, {
    __index = function(_, key)
      error(name .. ' has no ' .. tostring(key), 2)
    end,
  })
end

local function only(given, allowed)
  for key in pairs(given) do
    assert(allowed[key], 'unknown field ' .. key)
  end
end

local sleepers, now = {}, 0

local function schedule(seconds, callback)
  table.insert(sleepers, { due = now + seconds, resume = coroutine.wrap(callback) })
end

local mux_window, gui_window

local function mux_pane(id)
  local pane = mux.pane(id)
  return strict('Pane', {
    pane_id = function() return id end,
    window = function() return mux_window(pane.tab.window.id) end,
    activate = function() mux.activate(pane) end,
    inject_output = function(_, text)
      assert(not pane.remote, 'not a local pane')
      gui.user_variable(pane, text:match 'SetUserVar=(.-)=', '')
    end,
  })
end

function mux_window(id)
  local window = gui.window(id)
  return strict('MuxWindow', {
    get_workspace = function() return window.workspace end,
    active_pane = function() return mux_pane(window.active.shown.id) end,
    gui_window = function()
      assert(gui.is_on_screen(window), 'mux window is not currently associated with a gui window')
      return gui_window(id)
    end,
    spawn_tab = function(_, spec)
      only(spec, { args = true, cwd = true, domain = true })
      local pane = gui.spawn_tab(window, spec.args, spec.cwd, spec.domain and spec.domain.DomainName)
      local tab = strict('MuxTab', { set_title = function(_, title) pane.tab.title = title end })
      return tab, mux_pane(pane.id), mux_window(id)
    end,
  })
end

function gui_window(id)
  return strict('Window', {
    window_id = function() return id end,
    mux_window = function() return mux_window(id) end,
    is_focused = function() return mux.focused ~= nil and mux.focused.id == id end,
    focus = function() mux.focused = gui.window(id) end,
    toast_notification = function(_, _, text) gui.toast(text) end,
  })
end

local wezterm = strict('wezterm', {
  home_dir = os.getenv 'HOME',
  GLOBAL = {},
  on = function(event, handler)
    handlers[event] = handlers[event] or {}
    table.insert(handlers[event], handler)
  end,
  action_callback = function(callback)
    callbacks = callbacks + 1
    handlers['user-defined-' .. callbacks] = { callback }
    return { EmitEvent = 'user-defined-' .. callbacks }
  end,
  json_parse = gui.json_parse,
  sleep_ms = coroutine.yield,
  background_child_process = gui.start,
  time = strict('wezterm.time', {
    call_after = schedule,
  }),
  plugin = strict('wezterm.plugin', {
    require = function(url)
      local path = url:gsub('^file://', '') .. '/plugin/init.lua'
      return assert(loadfile(path))('plugin', path)
    end,
  }),
  gui = strict('wezterm.gui', {
    gui_windows = function()
      local windows = {}
      for id in python.iter(gui.windows_on_screen()) do
        table.insert(windows, gui_window(id))
      end
      return windows
    end,
  }),
  mux = strict('wezterm.mux', {
    get_pane = mux_pane,
    get_window = mux_window,
    set_active_workspace = gui.set_workspace,
  }),
})
package.loaded.wezterm = wezterm

return {
  emit = function(event, window_id, pane_id, ...)
    local arguments = table.pack(gui_window(window_id), mux_pane(pane_id), ...)
    schedule(0, function()
      for _, handler in ipairs(handlers[event] or {}) do
        handler(table.unpack(arguments, 1, arguments.n))
      end
    end)
  end,
  tick = function(time)
    local waiting = sleepers
    now, sleepers = time, {}
    for _, sleeper in ipairs(waiting) do
      local milliseconds = sleeper.due > now and (sleeper.due - now) * 1000 or sleeper.resume()
      if milliseconds then
        sleeper.due = now + milliseconds / 1000
        table.insert(sleepers, sleeper)
      end
    end
  end,
  format_tab_title = function(tab, config)
    local first = (handlers['format-tab-title'] or {})[1] -- WezTerm calls no other.
    return first and first(tab, {}, {}, config, false, 16)
  end,
}
