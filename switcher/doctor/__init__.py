"""What `switcher doctor` looks at. Whatever is not in order comes with its fix."""
