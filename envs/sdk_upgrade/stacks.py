"""What differs between the Python server and the Node one."""

from typing import NamedTuple

OLD_API = "2022-08-01"
NEW_API = "2026-12-16.endive"


class Stack(NamedTuple):
    language: str
    suffix: str
    manifest: str
    old_sdk: str
    new_sdk: str
    install: str
    start: str
    installed_sdk: str  # Prints the release that the manifest brought.
    bindings: str  # The SDK's name in its user agent.
    placeholder: str  # For the id in a route's path.


PYTHON = Stack(
    language="python",
    suffix="py",
    manifest="requirements.txt",
    old_sdk="4.2.0",
    new_sdk="17.2.0",
    install="pip install -r requirements.txt",
    start="python app.py",
    # The sandbox has the new SDK even if nothing asks for it.
    installed_sdk=r"grep -qiE '^\W*stripe\b' requirements.txt && "
    "python -c 'from importlib.metadata import version; print(version(\"stripe\"))'",
    bindings="PythonBindings",
    placeholder="<{}_id>",
)
NODE = Stack(
    language="node",
    suffix="js",
    manifest="package.json",
    old_sdk="10.17.0",
    new_sdk="23.4.0",
    install="npm install",
    start="node app.js",
    installed_sdk="jq -r .version node_modules/stripe/package.json",
    bindings="NodeBindings",
    placeholder=":{}Id",
)
