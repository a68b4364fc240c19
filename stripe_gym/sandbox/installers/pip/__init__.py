"""An offline stand-in for pip, which installs the packages that this machine holds."""
