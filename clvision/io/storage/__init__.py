"""Where bytes come from and go to, whatever they hold."""
