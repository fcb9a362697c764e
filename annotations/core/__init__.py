"""What every app needs and none owns: the home folder, commands, storage, page furniture."""
