"""Compare the methods and paths of routes with those that Rails' or Laravel's own router lists.

It runs the application's route files, with Debian's ruby-actionpack, or php-cli and php-laravel-framework.
"""

import argparse
import json
import os
import subprocess
import tempfile
from contextlib import closing
from pathlib import Path

from lodemap.frameworks.inventory import wiring_of
from lodemap.index.worktree import Worktree

ORACLES = {"rails": ("ruby", "rails_routes.rb"), "laravel": ("php", "laravel_routes.php")}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("framework", choices=ORACLES)
    parser.add_argument("application", type=Path, help="a checkout")
    arguments = parser.parse_args()
    program, script = ORACLES[arguments.framework]
    root = arguments.application.resolve()
    listed = subprocess.check_output([program, Path(__file__).with_name("oracles") / script, root])
    truth = set(map(tuple, json.loads(listed)))
    with tempfile.TemporaryDirectory() as home:
        os.environ["LODEMAP_HOME"] = home
        with closing(Worktree(root)) as worktree, worktree.open() as index:
            routes = [one for one in wiring_of(index).routes if one.framework == arguments.framework]
    ours = {(method, route.url) for route in routes for method in route.methods}
    both = len(truth & ours)
    print(f"precision {both}/{len(ours)}, recall {both}/{len(truth)}")
    for method, url in sorted(truth ^ ours):
        print("missing" if (method, url) in truth else "extra", method, url)


if __name__ == "__main__":
    main()
