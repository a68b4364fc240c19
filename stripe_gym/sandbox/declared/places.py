"""Where a sandbox finds its declared packages. Its installers and sitecustomize.py know it too."""

MOUNT = "/opt/packages"
