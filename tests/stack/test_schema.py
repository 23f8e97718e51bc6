import json
import sqlite3
from contextlib import closing

import psycopg
from postgres import postgres_url  # noqa: F401
from schemas import columns, details

from lodemap.frameworks.schema import live
from lodemap.repo.settings import settings_path


def findings(repo):
    return {(one["code"], one["subject"]) for one in repo.ask("schema").get("disagreements", ())}


def test_sql_migrations_run_in_natural_order_without_their_down_parts(repo):
    repo.write("""
        #- db/2_post.sql
        -- +goose Up
        CREATE TABLE post (id INTEGER PRIMARY KEY, titel TEXT NOT NULL, old TEXT);
        -- +goose Down
        DROP TABLE post;
        #- db/10_title.up.sql
        ALTER TABLE post RENAME COLUMN titel TO title, DROP COLUMN old;
        #- db/10_title.down.sql
        DROP TABLE post;
    """)
    assert columns(repo) == {("post", "migration"): ["id", "title"]}


def test_python_models(repo):
    repo.write("""
        #- shop/models.py
        from django.db import models
        class Named(models.Model):
            name = models.TextField()
            class Meta:
                abstract = True
        class Item(Named):
            parent = models.ForeignKey("self", null=True)
            similar = models.ManyToManyField("self")
        #- blog.py
        from flask_sqlalchemy import SQLAlchemy
        db = SQLAlchemy()
        class BlogPost(db.Model):
            id = db.Column(db.Integer, primary_key=True)
        class Draft(BlogPost):
            __tablename__ = "unused"
        class PaidPost(BlogPost):
            post_id = db.Column(db.ForeignKey("blog_post.id"), primary_key=True)
    """)
    assert columns(repo) == {
        ("paid_post", "model"): ["post_id"],
        ("shop_item", "model"): ["id", "name", "parent_id"],
        ("shop_item_similar", "model"): ["id", "from_item_id", "to_item_id"],
        ("blog_post", "model"): ["id"],
    }


def test_a_database_is_compared_and_a_missing_one_only_limits_the_answer(repo):
    repo.write("#- schema.sql\nCREATE TABLE post (id INTEGER PRIMARY KEY, title TEXT);\n")
    settings_path().parent.mkdir(parents=True, exist_ok=True)
    settings_path().write_text(
        f'[[database]]\nroot = {json.dumps(str(repo.root))}\nurl = "sqlite:///app.db"\n'
    )
    assert "The database was not read" in repo.run("schema", "post")
    assert not (repo.root / "app.db").exists()
    with closing(sqlite3.connect(repo.root / "app.db")) as db:
        db.execute("CREATE TABLE post (id INTEGER PRIMARY KEY)")
    assert [one["code"] for one in repo.ask("schema")["disagreements"]] == ["schema-missing-column"]


def test_alembic_follows_revisions_and_not_file_names(repo):
    repo.write("""
        #- versions/a.py
        from alembic import op
        revision = "two"
        down_revision = "one"
        def upgrade():
            with op.batch_alter_table("post") as batch:
                batch.alter_column("titel", new_column_name="title")
        #- versions/b.py
        from alembic import op
        import sqlalchemy as sa
        revision = "one"
        down_revision = None
        def upgrade():
            op.create_table("post", sa.Column("titel", sa.Text()))
    """)
    assert columns(repo) == {("post", "migration"): ["title"]}


def test_replay_agrees_with_postgres(repo, postgres_url):  # noqa: F811
    sql = """
        CREATE TABLE draft (id serial PRIMARY KEY, titel text, old jsonb);
        ALTER TABLE draft RENAME TO post;
        ALTER TABLE post RENAME titel TO title;
        ALTER TABLE post ALTER title SET NOT NULL, DROP old, ADD tags text[] DEFAULT '{}';
        CREATE SCHEMA archive;
        CREATE TABLE archive.post (gone timestamp with time zone);
    """
    repo.save("schema.sql", sql.encode())
    with psycopg.connect(postgres_url) as db:
        db.execute(sql)
    settings_path().parent.mkdir(parents=True, exist_ok=True)
    settings_path().write_text(f'[[database]]\nroot = "{repo.root}"\nurl = "{postgres_url}"\n')
    assert columns(repo) == {
        (name, source): names
        for name, names in (("post", ["id", "title", "tags"]), ("archive.post", ["gone"]))
        for source in ("database", "migration")
    }
    assert not repo.ask("schema").get("disagreements")


def test_a_question_reads_the_database_once(repo, monkeypatch):
    repo.write("#- app.py\nQUERY = 'SELECT id FROM post'\n")
    with closing(sqlite3.connect(repo.root / "app.db")) as db:
        db.execute("CREATE TABLE post (id INTEGER PRIMARY KEY)")
    settings_path().parent.mkdir(parents=True, exist_ok=True)
    settings_path().write_text(
        f'[[database]]\nroot = {json.dumps(str(repo.root))}\nurl = "sqlite:///app.db"\n'
    )
    reads, read = [], live.read
    monkeypatch.setattr(live, "read", lambda *given: reads.append(given) or read(*given))
    for question in (1, 2):
        repo.run("impact", "table:post.id")
        assert len(reads) == question


def test_sqlmodel_and_table_args(repo):
    repo.write("""
        #- base.py
        from typing import ClassVar
        from sqlmodel import Field, SQLModel
        class Named(SQLModel):
            name: str = Field(unique=True)
            note: str | None = None
            limit: ClassVar[int] = 3
        #- models.py
        from sqlalchemy import Column, Text, UniqueConstraint
        from sqlmodel import Field, Relationship
        from base import Named
        class TeamMember(Named, table=True):
            __table_args__ = (UniqueConstraint("boss_id", "bio"), {"schema": "hr"})
            id: int | None = Field(default=None, primary_key=True)
            boss_id: int = Field(foreign_key="public.boss.id")
            about: str = Field(sa_column=Column("bio", Text))
            boss: "Boss" = Relationship()
    """)
    assert columns(repo) == {("hr.teammember", "model"): ["name", "note", "id", "boss_id", "bio"]}
    found = details(repo, "teammember")
    assert [name for name, one in found.items() if one["nullable"]] == ["note", "bio"]
    assert found["boss_id"]["references"] == "boss.id"
    assert list(repo.ask("schema", table="TeamMember")["tables"][0]["unique"]) == ["name", "boss_id+bio"]


def test_alembic_constrains_existing_tables_and_takes_no_side_on_a_dialect(repo):
    repo.write("""
        #- versions/a.py
        from alembic import op
        import sqlalchemy as sa
        revision = "one"
        down_revision = None
        def upgrade():
            for name in ("post", "tag"):
                op.create_table(name, sa.Column("id", sa.Integer), sa.Column("other", sa.Integer))
            op.create_primary_key("pk", "post", ["id"])
            op.create_index(op.f("ix"), "post", ["other"], unique=True)
            op.drop_index(op.f("ix"), table_name="post")
            with op.batch_alter_table("post") as batch:
                batch.create_unique_constraint("both", ["id", "other"])
                batch.create_foreign_key(None, "tag", ["other"], ["id"])
            if op.get_bind().dialect.name == "sqlite":
                op.add_column("tag", sa.Column("a", sa.Text))
            else:
                op.execute("ALTER TABLE tag ADD b text")
    """)
    post, tag = repo.ask("schema", table="post")["tables"][0], repo.ask("schema", table="tag")
    assert (list(post["key"]), list(post["unique"]), post.get("incomplete")) == (["id"], ["id+other"], None)
    assert details(repo, "post")["other"]["references"] == "tag.id"
    assert list(details(repo, "tag")) == ["id", "other"]
    assert tag["tables"][0]["incomplete"]
    assert "depends on the dialect" in str(tag["gaps"])


def test_models_against_migrations(repo):
    repo.write("""
        #- migrations/1.sql
        CREATE TABLE post (id serial PRIMARY KEY, views text, ok smallint, owner int NOT NULL, extra text);
        CREATE TABLE log (line text);
        CREATE VIEW recent AS SELECT id FROM post;
        #- models.py
        from sqlmodel import Field, SQLModel
        class Keyed(SQLModel):
            id: int = Field(primary_key=True)
        class Post(Keyed, table=True):
            views: int | None
            ok: bool | None
        class Recent(Keyed, table=True): ...
        class Tag(Keyed, table=True): ...
    """)
    of_columns = {
        ("schema-type", "post.views (migration, model)"),
        ("schema-unmapped-column", "post.owner (migration, model)"),
    }
    assert findings(repo) == {*of_columns, ("schema-missing-table", "tag (model, migration)")}
    repo.save("migrations/2.sql", b"CREATE TABLE ${name} (id int);")
    assert findings(repo) == of_columns


def test_a_plugin_may_add_to_a_table_of_another_history(repo):
    repo.write("""
        #- schema.sql
        CREATE TABLE post (id int PRIMARY KEY);
        #- plugin/migrations/a.py
        import sqlalchemy as sa
        revision = "one"
        down_revision = None
        def upgrade(op=None):
            op.add_column("post", sa.Column("votes", sa.Integer))
        #- plugin/models.py
        from sqlmodel import Field, SQLModel
        class Post(SQLModel, table=True):
            id: int = Field(primary_key=True)
            votes: int | None
    """)
    assert not findings(repo)
