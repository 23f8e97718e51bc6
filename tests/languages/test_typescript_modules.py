import pytest
from support import check

WORKSPACE = """
    #- packages/dates/package.json
    {manifest}
    #- packages/dates/tsconfig.json
    {{ "compilerOptions": {{ "outDir": "target", "rootDir": "code" }} }}
    #- packages/dates/{source}
    export function parse() {{}}
    #- packages/{importer}/main.ts
    import {{ parse }} from "{specifier}";
    //       ^^^^^ imports packages/dates/{source}::parse
"""


@pytest.mark.parametrize(
    ("fields", "specifier", "source", "importer"),
    [
        ('"main": "lib/dates.js"', "@acme/dates", "lib/dates.js", "site"),
        ('"main": "dist/cjs/index.js"', "@acme/dates", "src/index.ts", "site"),
        ('"types": "target/all.d.ts"', "@acme/dates", "code/all.ts", "site"),
        ('"exports": {"import": "./dist/a.mjs"}', "@acme/dates", "src/a.ts", "site"),
        ('"exports": {"./*": {"default": "./src/*.js"}}', "@acme/dates/week", "src/week.tsx", "site"),
        ('"exports": {".": "./one.ts"}', "@acme/dates", "one.ts", "dates"),
        ('"imports": {"#in/*": "./src/*.ts"}', "#in/week", "src/week.ts", "dates"),
        ('"exports": 7, "main": [null]', "@acme/dates/util", "util/index.ts", "site"),
    ],
)
def test_a_package_is_found_by_its_manifest(fields, specifier, source, importer):
    manifest = f'{{"name": "@acme/dates", {fields}}}'
    check(WORKSPACE.format(manifest=manifest, specifier=specifier, source=source, importer=importer))


def test_paths_come_from_the_nearest_configuration_and_what_it_extends():
    check("""
        #- base.json
        { // Comments and trailing commas are allowed.
          "extends": "./web/tsconfig.json",
          "compilerOptions": { "paths": { "@/*": ["./absent/*", "./shared/*"], }, },
        }
        #- shared/money.ts
        export function format() {}
        #- web/tsconfig.json
        { "extends": ["../base"] }
        #- web/a.ts
        import { format } from "@/money";
        //       ^^^^^^ imports shared/money.ts::format
        #- old/jsconfig.json
        { "compilerOptions": { "baseUrl": "src" } }
        #- old/src/money.js
        export function format() {}
        #- old/src/deep/a.js
        import { format } from "money";
        //       ^^^^^^ imports old/src/money.js::format
        import { other } from "@/money";
        //       ^^^^^ external
    """)


def test_paths_come_from_a_referenced_project():
    check("""
        #- tsconfig.json
        { "references": [{ "path": "./tsconfig.app.json" }] }
        #- tsconfig.app.json
        { "compilerOptions": { "paths": { "~/*": ["${configDir}/src/*"] } } }
        #- package.json
        not JSON
        #- src/money.ts
        export function format() {}
        #- src/a.ts
        import { format } from "~/money";
        //       ^^^^^^ imports src/money.ts::format
    """)
