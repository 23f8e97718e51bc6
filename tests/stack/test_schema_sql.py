import sqlite3
from contextlib import closing

import pytest
from schemas import columns, details

STEPS = (
    "CREATE TABLE post (\n  id INT PRIMARY KEY,\n  a TEXT\n);",
    "ALTER TABLE post RENAME COLUMN a TO b;",
    "ALTER TABLE post RENAME COLUMN b TO c;",
)
DOWN = "DROP TABLE post;"
NUMBERED = list(zip((1, 2, 10), STEPS, strict=True))
LAYOUTS = {
    "flyway": {
        **dict(zip(("V1__2nd_try.sql", "V1_1__b.sql", "V10__c.sql"), STEPS, strict=True)),
        "U10__c.sql": DOWN,
    },
    "dbmate": {f"{at}_x.sql": f"-- migrate:up\n{up}\n\n-- migrate:down\n{DOWN}" for at, up in NUMBERED},
    "down first": {f"{at}_x.sql": f"-- migrate:down\n{DOWN}\n-- migrate:up\n{up}" for at, up in NUMBERED},
    "goose": {
        f"{at}_x.sql": f"-- +goose Up\n-- +goose StatementBegin\n{up}\n-- +goose StatementEnd\n"
        f"-- +goose Down\n{DOWN}"
        for at, up in NUMBERED
    },
    "golang-migrate": {
        f"{at}_x.{way}.sql": sql for at, up in NUMBERED for way, sql in (("up", up), ("down", DOWN))
    },
}


@pytest.mark.parametrize(("mark", "newline"), [("", "\n"), ("\ufeff", "\r\n")])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_layouts(repo, layout, mark, newline):
    for name, sql in LAYOUTS[layout].items():
        repo.save(f"db/migrations/{name}", f"{mark}{sql}\n".replace("\n", newline).encode())
    assert columns(repo) == {("post", "migration"): ["id", "c"]}
    assert not repo.ask("schema").get("gaps")


def test_mysql(repo):
    repo.write("""
        #- schema.sql
        USE `shop`;
        CREATE TABLE `shop`.`item` (
          `id` int(10) unsigned NOT NULL AUTO_INCREMENT, # the item's number
          `nme` varchar(20) CHARACTER SET utf8mb4 DEFAULT NULL COMMENT 'it\\'s; a name',
          `kind` enum('a','b') NOT NULL DEFAULT 'a',
          `code` char(3) UNIQUE,
          `seen` timestamp NULL DEFAULT CURRENT_TIMESTAMP ON UPDATE CURRENT_TIMESTAMP,
          PRIMARY KEY (`id`), UNIQUE KEY `by_name` (`nme`(10)), KEY `by_kind` (`kind`)
        ) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4;
        DELIMITER $$
        CREATE TRIGGER t BEFORE INSERT ON item FOR EACH ROW BEGIN SET NEW.kind = 'b'; END$$
        DELIMITER ;
        ALTER TABLE item CHANGE nme name varchar(40) NOT NULL AFTER id, MODIFY kind set('x') NULL,
          DROP INDEX code, ADD (price decimal(8, 2), size int);
        RENAME TABLE item TO product;
    """)
    answer = repo.ask("schema", table="product")
    assert [(one["name"], one["nullable"]) for one in answer["columns"]] == [
        *[("id", False), ("name", False)],
        *[(name, True) for name in ("kind", "code", "seen", "price", "size")],
    ]
    assert list(answer["tables"][0]["unique"]) == ["name"]
    assert not answer.get("gaps")


def test_sqlite_copies_and_renames(repo):
    sql = """
        CREATE TABLE post (id INTEGER PRIMARY KEY, title TEXT, old);
        CREATE TABLE note (post_id INTEGER REFERENCES post (id));
        BEGIN;
        CREATE TABLE "new_post" (id INTEGER PRIMARY KEY AUTOINCREMENT, title TEXT NOT NULL) STRICT;
        INSERT INTO new_post SELECT id, title FROM post;
        DROP TABLE post;
        ALTER TABLE "new_post" RENAME TO "post";
        COMMIT;
    """
    repo.save("schema.sql", sql.encode())
    with closing(sqlite3.connect(":memory:")) as db:
        db.executescript(sql)
        real = {
            name: [one[1] for one in db.execute(f"PRAGMA table_info({name})")] for name in ("post", "note")
        }
    assert columns(repo) == {(name, "migration"): names for name, names in real.items()}
    assert details(repo, "note")["post_id"]["references"] == "post.id"
    assert details(repo, "post")["title"]["nullable"] is False


def test_schemas_keep_their_tables_apart(repo):
    repo.write("""
        #- schema.sql
        CREATE TABLE a.t (x int);
        CREATE TABLE "b"."old" (y int REFERENCES a.t (x));
        ALTER TABLE b.old RENAME TO t;
        CREATE TABLE public.t (z int);
        ALTER TABLE t ADD w int;
        SET search_path = c, public;
        CREATE TABLE t (v int);
        ALTER TABLE t SET SCHEMA d;
    """)
    found = {name: names for (name, _), names in columns(repo).items()}
    assert found == {"a.t": ["x"], "b.t": ["y"], "t": ["z", "w"], "d.t": ["v"]}
    assert details(repo, "b.t")["y"]["references"] == "a.t.x"
    assert list(details(repo, "public.t")) == ["z", "w"]


@pytest.mark.parametrize(
    "step",
    [
        "ALTER TABLE t FROBNICATE a",
        "ALTER TABLE t ADD b int NOT SURE",
        "ALTER TABLE t ADD b int c int",
        "ALTER TABLE t ADD ${name} int",
        "ALTER TABLE t ADD CONSTRAINT c NOT NULL a",
        "ALTER TABLE t ALTER COLUMN a RENAME TO b",
        "ALTER TABLE t DROP COLUMN (a)",
        "ALTER TABLE t SET UNUSED (a)",
        "ALTER TABLE t DROP FOREIGN KEY t_ibfk_1",
        "IF COL_LENGTH('t', 'b') IS NULL ALTER TABLE t ADD b int",
        "SET @step = 'ALTER TABLE t ADD b int'",
        "CREATE INDEX i ON t (a)\nALTER TABLE t ADD b int",
        "DO $$ BEGIN IF random() > 0.5 THEN ALTER TABLE t ADD b int; END IF; END $$",
    ],
)
def test_what_is_not_understood_is_a_gap(repo, step):
    repo.save("schema.sql", f"CREATE TABLE t (a int);\n{step};\n".encode())
    answer = repo.ask("schema")
    assert answer["gaps"]
    assert [one.get("incomplete") for one in answer["tables"]] == [True]
