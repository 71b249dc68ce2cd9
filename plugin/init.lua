return dofile((select(2, ...):gsub('plugin[/\\]init%.lua$', 'wezterm/switcher.lua')))
