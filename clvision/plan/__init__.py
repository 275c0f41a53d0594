"""From ops to stages of work. Pure: nothing here touches a device or a file."""
