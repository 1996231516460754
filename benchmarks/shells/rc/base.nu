$env.config.show_banner = false
