"""What workers do for each part of discovery. The web process never imports these."""
