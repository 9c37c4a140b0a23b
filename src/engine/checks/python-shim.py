"""Assay's sitecustomize: makes Python import a project from the clean room, wherever an editable install points.

Run as a script, it prints what the environment would import from a checkout without it.
"""

import os
import sys
from _thread import get_ident
from importlib.machinery import PathFinder
from importlib.util import module_from_spec, spec_from_file_location

HERE = os.path.dirname(os.path.abspath(__file__))
ROOM = os.path.realpath(os.environ["ASSAY_ROOM"])
CHECKOUTS = {os.path.realpath(path) for path in os.environ["ASSAY_CHECKOUTS"].split("\n") if path}
# These may lie inside a checkout without being its code.
ENCLAVES = {os.path.realpath(path) for path in (ROOM, HERE, sys.prefix, sys.base_prefix, os.path.dirname(os.__file__))}
SETTINGS = {name: os.environ[name] for name in ("ASSAY_ROOM", "ASSAY_CHECKOUTS")}
LIBRARIES = ("site-packages", "dist-packages")


def in_room(path):
    """The room's counterpart of a path in a checkout, or None for any other path."""
    folder, names = os.path.realpath(path), []
    while folder not in CHECKOUTS:
        parent, name = os.path.split(folder)
        if not name or name in LIBRARIES or folder in ENCLAVES:
            return None
        folder = parent
        names.insert(0, name)
    return os.path.join(ROOM, *names)


def redirected(folder):
    """A folder that the room lacks stays as it is, so that the finder can say what is missing."""
    twin = in_room(folder)
    return twin if twin and os.path.exists(twin) else folder


def spec_in_room(name, origin, twin):
    # A module may have become a package, or the reverse.
    stem = os.path.dirname(twin) if os.path.basename(twin) == "__init__.py" else os.path.splitext(twin)[0]
    for file in (os.path.join(stem, "__init__.py"), twin, stem + ".py"):
        if os.path.isfile(file):
            return spec_from_file_location(name, file)
    raise ModuleNotFoundError(
        "No module named %r in the tree being checked. It exists only in a checkout, at %s. "
        "Commit it, or build it in the validation." % (name, origin),
        name=name,
    )


class RoomFinder:
    """Asks the other finders, and moves what they find in a checkout to the room."""

    def __init__(self, replaced):
        self.replaced = replaced
        self.asking = set()

    def find_spec(self, name, path=None, target=None):
        # Another finder may ask all the others too.
        question = (get_ident(), name)
        if question in self.asking:
            return None
        self.asking.add(question)
        try:
            folders = path and [redirected(folder) for folder in path]
            finders = [finder for finder in sys.meta_path if hasattr(finder, "find_spec")]
            spec = next(filter(None, (finder.find_spec(name, folders, target) for finder in finders)), None)
        finally:
            self.asking.discard(question)
        twin = spec and spec.has_location and in_room(spec.origin)
        return spec_in_room(name, spec.origin, twin) if twin else spec

    def find_distributions(self, context):
        """`setup.py develop` leaves a project's version and entry points beside its source, where git ignores them."""
        if not self.replaced or context.path is not sys.path:
            return ()
        from importlib.metadata import DistributionFinder, MetadataPathFinder

        return MetadataPathFinder.find_distributions(DistributionFinder.Context(name=context.name, path=self.replaced))


def with_shim(env):
    """An environment for a child, in which it too loads this module."""
    env = {os.fsdecode(name): os.fsdecode(value) for name, value in env.items()}
    folders = [folder for folder in env.get("PYTHONPATH", "").split(os.pathsep) if folder and folder != HERE]
    return {**env, **SETTINGS, "PYTHONPATH": os.pathsep.join([HERE, *folders])}


def follow_children():
    """A test may start Python with PYTHONPATH replaced or dropped."""
    import subprocess

    start = subprocess.Popen.__init__

    def __init__(self, *args, **options):
        if len(args) <= 10:
            given = options.get("env")
            options["env"] = with_shim(os.environ if given is None else given)
        start(self, *args, **options)

    __init__.__wrapped__ = start
    subprocess.Popen.__init__ = __init__


def install():
    entries = [entry for entry in sys.path if os.path.abspath(entry) != HERE]
    given = os.environ.get("PYTHONPATH", "").split(os.pathsep)
    if leaks([entry for entry in entries if entry not in given]):
        follow_children()
    sys.path[:] = [redirected(entry) for entry in entries]
    sys.meta_path.insert(0, RoomFinder([entry for entry in entries if entry not in sys.path]))

    hidden = PathFinder.find_spec("sitecustomize")
    if hidden and hidden.loader:
        sys.modules["sitecustomize"] = module_from_spec(hidden)
        hidden.loader.exec_module(sys.modules["sitecustomize"])


def leaks(folders):
    """The places in a checkout from which an environment with these folders imports."""
    sources = list(folders)
    for folder in filter(os.path.isdir, folders):
        for name in os.listdir(folder):
            record = os.path.join(folder, name, "direct_url.json")
            if name.endswith(".dist-info") and os.path.isfile(record):
                import json
                from urllib.parse import unquote, urlparse

                with open(record, encoding="utf-8") as file:
                    origin = json.load(file)
                if origin.get("dir_info", {}).get("editable"):
                    sources.append(unquote(urlparse(origin["url"]).path))
    return list(filter(in_room, sources))


if __name__ == "__main__":
    for source in leaks(sys.path):
        print("editable:" + source)
else:
    install()
