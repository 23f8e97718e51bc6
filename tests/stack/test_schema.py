import json
import sqlite3
from contextlib import closing

import psycopg
from postgres import postgres_url  # noqa: F401

from lodemap.repo.settings import settings_path


def columns(repo):
    return {(one["name"], one["source"]): list(one["columns"]) for one in repo.ask("schema")["tables"]}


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
    """)
    assert columns(repo) == {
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
    """
    repo.save("schema.sql", sql.encode())
    with psycopg.connect(postgres_url) as db:
        db.execute(sql)
    settings_path().parent.mkdir(parents=True, exist_ok=True)
    settings_path().write_text(f'[[database]]\nroot = "{repo.root}"\nurl = "{postgres_url}"\n')
    assert columns(repo) == {
        ("post", source): ["id", "title", "tags"] for source in ("database", "migration")
    }
    assert not repo.ask("schema").get("disagreements")
