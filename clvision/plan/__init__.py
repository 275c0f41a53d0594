"""From ops to stages of work. No device is opened: `dry_run` runs ops on one that only counts."""
