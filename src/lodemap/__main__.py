import sys

from lodemap.surfaces.cli import main

if __name__ == "__main__":
    sys.exit(main())
