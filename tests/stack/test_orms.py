"""Tables and their uses in Prisma, Drizzle, TypeORM, JPA, Laravel and Rails."""

from contextlib import closing

from lodemap.frameworks.inventory import schema_of
from lodemap.frameworks.usage import accesses_in
from lodemap.index.worktree import Worktree


def asked(repo, question):
    with closing(Worktree(repo.root)) as worktree:
        return worktree.ask(question)


def tables(repo, source="model"):
    """Mark columns: `*` in a key, `?` may be null, `=` has a default, `>` refers to."""
    return {
        table.name: " ".join(
            one.name
            + "*" * (one.name in table.key)
            + "?" * bool(one.nullable)
            + "=" * one.has_default
            + f">{one.references}" * bool(one.references)
            for one in table.columns
        )
        for table in asked(repo, schema_of).tables
        if table.source == source
    }


def gaps(repo):
    return [(one.line, one.reason) for one in asked(repo, schema_of).gaps]


def uses(repo, path):
    """Spell each access with `!` after what it sets."""
    return [
        " ".join(
            [
                str(one.line),
                one.operation,
                one.table,
                *(name + "!" * (name in one.written) for name in one.columns),
            ]
        )
        for one in asked(repo, lambda index: accesses_in(index, [path])).accesses
    ]


PRISMA = """
    #- prisma/user.prisma
    model User {
      id    Int     @id @default(autoincrement())
      mail  String? @unique @map("e_mail") // @map("no")
      posts Post[]
      @@map(name: "users")
    }
    #- prisma/post.prisma
    model Post {
      id       String @id @default(uuid())
      authorId Int    @map("author_id")
      author   User   @relation(fields: [authorId],
                                references: [id])
      tags     Tag[]
    }
    model Tag {
      id    Int @id
      posts Post[]
    }
    model Like {
      a Int
      b Int @default(0)
      @@id([a, b(sort: Desc)])
    }
"""


def test_prisma_models_span_files(repo):
    assert tables(repo.write(PRISMA)) == {
        "users": "id*= e_mail?",
        "Post": "id* author_id>users.id",
        "Tag": "id*",
        "Like": "a* b*=",
        "_PostToTag": "A>Post.id B>Tag.id",
    }


def test_prisma_reads_the_same_however_it_was_saved(repo):
    before = tables(repo.write(PRISMA))
    for path in repo.root.glob("prisma/*"):
        path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    assert tables(repo) == before


def test_an_open_prisma_model_is_a_gap(repo):
    repo.save("schema.prisma", b"model A {\n id Int @id\nmodel B {\n id Int\n}\n")
    assert gaps(repo) == [(1, "the model is not closed, so the rest of the file is not read")]


def test_prisma_client_reaches_relations(repo):
    repo.write(PRISMA).write("""
        #- app.ts
        db.user.findMany({ where: { OR: [{ mail }] }, include: { posts: { select: { authorId: true } } } });
        db.user.create({ data: { mail, posts: { create: [{ id: "a" }] } } });
        db.like.delete({ where: { a_b: { a: 1, b: 2 } } });
        form.user.update({ name: 1 });
    """)
    assert uses(repo, "app.ts") == [
        "1 select Post author_id",
        "1 select users e_mail *",
        "2 insert Post id!",
        "2 insert users e_mail!",
        "3 delete Like a b",
    ]


DRIZZLE = """
    #- schema.ts
    import { pgTable, pgTableCreator, serial, text, integer, primaryKey } from "drizzle-orm/pg-core";
    const stamps = { made: integer("made_at").notNull().default(0) };
    export const users = pgTable("users", { id: serial("user_id").primaryKey(), name: text(), ...stamps });
    const prefixed = pgTableCreator((name) => `shop_${name}`);
    export const likes = prefixed("likes", (d) => ({
      user: d.integer("user_id").references(() => users.id),
      what: d.text(),
      ...more(),
    }), (t) => [primaryKey({ columns: [t.user, t.what] })]);
"""


def test_drizzle_tables(repo):
    assert tables(repo.write(DRIZZLE)) == {
        "users": "user_id*= name? made_at=",
        "shop_likes": "user_id*>users.user_id what*",
    }
    assert gaps(repo) == [(8, "the columns are built at run time")]


def test_drizzle_queries(repo):
    repo.write(DRIZZLE).write("""
        #- app.ts
        import { users, likes } from "./schema";
        db.select({ n: users.name }).from(users).leftJoin(likes, eq(likes.user, users.id));
        db.update(users).set({ made: 1 }).where(eq(users.id, 1));
        db.query.users.findFirst({ columns: { name: true }, where: (u, { eq }) => eq(u.id, 1) });
        cache.delete(key);
    """)
    assert uses(repo, "app.ts") == [
        "2 select users name user_id",
        "2 select shop_likes user_id",
        "3 update users made_at! user_id",
        "4 select users user_id name",
    ]


TYPEORM = """
    #- entities.ts
    import { Entity, Column, PrimaryGeneratedColumn, ManyToOne, ManyToMany, JoinTable } from "typeorm";
    abstract class Base { @PrimaryGeneratedColumn() id: number; }
    class Name { @Column() first: string; }
    @Entity("users")
    export class User extends Base {
      @Column(() => Name) name: Name;
      @Column({ name: "e_mail", nullable: true }) mail: string;
    }
    @Entity()
    export class BlogPost extends Base {
      @ManyToOne(() => User, { nullable: false }) author: User;
      @ManyToMany(() => User) @JoinTable() readers: User[];
    }
"""


def test_typeorm_entities(repo):
    assert tables(repo.write(TYPEORM)) == {
        "users": "id*= nameFirst e_mail?",
        "blog_post": "id*= authorId>users.id",
        "blog_post_readers_users": "blogPostId*>blog_post.id usersId*>users.id",
    }


def test_typeorm_migrations_run_by_time(repo):
    repo.write("""
        #- migrations/a.ts
        export class Later1700000000002 implements MigrationInterface {
          async up(run) { await run.query(`ALTER TABLE "t" ADD "b" int`); await run.addColumn("t", c); }
          async down(runner) { await runner.query(`DROP TABLE "t"`); }
        }
        #- migrations/b.ts
        export class Sooner1700000000001 implements MigrationInterface {
          async up(runner) { await runner.query(`CREATE TABLE "t" ("a" int NOT NULL)`); }
        }
    """)
    assert tables(repo, "migration") == {"t": "a b?"}
    assert gaps(repo) == [(2, "addColumn is not read, only SQL")]


def test_typeorm_queries(repo):
    repo.write(TYPEORM).write("""
        #- app.ts
        import { Repository } from "typeorm";
        import { User } from "./entities";
        class Users {
          constructor(private users: Repository<User>, private seen: Set<User>) {}
          run(manager) {
            this.users.findOne({ where: { mail: m }, relations: ["x"] });
            this.users.createQueryBuilder("u").where("u.mail = :id").getMany();
            manager.update(User, { id: 1 }, { mail: m });
            this.seen.delete(1);
          }
        }
    """)
    assert uses(repo, "app.ts") == [
        "6 select users e_mail",
        "7 select users e_mail",
        "8 update users e_mail! id",
    ]


JPA = """
    #- shop/Base.java
    package shop;
    import jakarta.persistence.*;
    @MappedSuperclass class Base { @Id @GeneratedValue Long id; static int count; }
    #- shop/Address.java
    package shop;
    import jakarta.persistence.*;
    @Embeddable class Address { String zipCode; }
    #- shop/PetOwner.java
    package shop;
    import jakarta.persistence.*;
    @Entity class PetOwner extends Base {
      String lastName; @Transient int age; @Embedded Address address;
      @OneToMany @JoinColumn(name = "keeper") List<Pet> pets;
      @ManyToMany @JoinTable(name = "likes", inverseJoinColumns = @JoinColumn(name = "pet")) Set<Pet> liked;
    }
    #- shop/Pet.java
    package shop;
    import jakarta.persistence.*;
    @Entity @Table(name = "pets") class Pet extends Base { @ManyToOne PetOwner vet; }
    #- shop/Dog.java
    package shop;
    import jakarta.persistence.*;
    @Entity class Dog extends Pet { @Column(name = "bark") int volume; }
"""
SPRING = """
    #- shop/Owners.java
    package shop;
    import org.springframework.data.jpa.repository.*;
    interface Owners extends JpaRepository<PetOwner, Long> {
      PetOwner findByLastNameLikeAndAddressZipCode(String a, String b);
      @Query("update PetOwner o set o.lastName = ?1 where o.id = ?2") void rename(String a, long b);
    }
    class Service { Owners owners; void run() { owners.deleteById(1); } }
"""


def test_jpa_entities_with_the_names_of_spring(repo):
    assert tables(repo.write(JPA).write(SPRING)) == {
        "pet_owner": "id*= last_name zip_code",
        "pets": "id*= vet_id>pet_owner.id dtype bark? keeper>pet_owner.id",
        "likes": "pet_owner_id>pet_owner.id pet>pets.id",
    }


def test_plain_jpa_keeps_names(repo):
    assert tables(repo.write(JPA))["PetOwner"] == "id*= lastName zipCode"


def test_spring_data_queries(repo):
    assert uses(repo.write(JPA).write(SPRING), "shop/Owners.java") == [
        "4 select pet_owner last_name zip_code",
        "5 update pet_owner last_name! id",
        "7 delete pet_owner id",
    ]


def laravel(name, body):
    return f"""
        #- database/migrations/{name}.php
        <?php use Illuminate\\Database\\Migrations\\Migration; use Illuminate\\Support\\Facades\\Schema;
        return new class extends Migration {{
          public function down() {{ Schema::drop('posts'); }}
          public function up() {{ {body} }}
        }};
    """


def test_laravel_migrations(repo):
    create = """Schema::create('posts', function (Blueprint $t) {
          $t->id(); $t->string('a'); $t->text('b'); $t->foreignId('category_id')->constrained();
          $t->nullableMorphs('on'); $t->timestamps(); $t->softDeletes(); });"""
    change = """foreach (['posts'] as $name) { Schema::table($name, function ($t) {
          $t->renameColumn('a', 'title'); $t->text('b')->nullable()->default('')->change();
          $t->dropTimestamps(); }); }
          if (!Schema::hasTable('posts')) { Schema::create('posts', fn ($t) => $t->id()); }
          DB::statement('ALTER TABLE posts DROP COLUMN on_type');"""
    repo.write(laravel("2020_02_a", change)).write(laravel("2020_01_b", create))
    assert tables(repo, "migration") == {
        "posts": "id*= title b?= category_id>categories.id on_id? deleted_at?"
    }
    assert not gaps(repo)


def test_a_macro_of_blueprint_is_a_gap(repo):
    repo.write(laravel("1", "Schema::create('a', fn ($t) => $t->money('x'));"))
    assert gaps(repo) == [(4, "money is not understood")]
    assert not asked(repo, schema_of).tables[0].is_complete


def test_eloquent(repo):
    repo.write("""
        #- app/Base.php
        <?php namespace App; use Illuminate\\Database\\Eloquent\\Model;
        abstract class Base extends Model {}
        #- app/BlogEntry.php
        <?php namespace App;
        class BlogEntry extends Base {
          protected $fillable = ['title'];
          function author() { return $this->belongsTo(User::class); }
          function scopeLive($query) {}
        }
        #- app/run.php
        <?php namespace App; use Illuminate\\Support\\Facades\\DB;
        BlogEntry::live()->where('title', 1)->get()->where('other', 2);
        function edit(BlogEntry $entry) { $entry->update(['title' => 1]); $entry->author()->delete(); }
        DB::table('jobs')->where('id', 1)->delete();
    """)
    assert tables(repo) == {"blog_entries": "title author_id"}
    assert uses(repo, "app/run.php") == [
        "2 select blog_entries title",
        "3 update blog_entries title!",
        "4 delete jobs id",
    ]


RAILS = """
    #- db/migrate/1_make.rb
    class Make < ActiveRecord::Migration[7.1]
      def change
        create_table :posts do |t|
          t.string :a, :b, null: false
          t.references :person, foreign_key: true
          t.timestamps
        end
        create_join_table :tags, :posts
      end
    end
    #- db/migrate/10_change.rb
    class Change < ActiveRecord::Migration[7.1]
      def up
        change_table(:posts) { |t| t.rename :a, :title }
        %i[created_at updated_at].each { |name| remove_column :posts, name }
        add_column :posts, :title, :text unless column_exists?(:posts, :title)
        reversible { |way| way.down { drop_table :posts } }
        execute "ALTER TABLE posts ADD c int"
      end
    end
"""


def test_rails_migrations(repo):
    assert tables(repo.write(RAILS), "migration") == {
        "posts": "id*= title b person_id?>people.id c?",
        "posts_tags": "tag_id post_id",
    }
    assert not gaps(repo)


def test_schema_rb_stands_for_the_migrations_up_to_its_version(repo):
    repo.write(RAILS).write("""
        #- db/schema.rb
        # This file is auto-generated from the current state of the database.
        ActiveRecord::Schema[7.1].define(version: 0_2) do
          create_table "posts", id: false do |t|
            t.string "a", default: "", null: false
          end
        end
    """)
    assert tables(repo, "migration") == {"posts": "title= c?"}


def test_active_record(repo):
    repo.write("""
        #- app/models/all.rb
        class ApplicationRecord < ActiveRecord::Base
          primary_abstract_class
        end
        class Person < ApplicationRecord
          belongs_to :team
          has_many :pets, -> { where(alive: true) }
          scope :old, -> { where("age > ? AND name IS NULL", 1) }
        end
        class Admin < Person
        end
        class Pet < ApplicationRecord
          self.table_name = "animals"
        end
        Admin.old.where(team: t).update_all(name: "x")
        Person.first.pets.delete_all
    """)
    assert tables(repo) == {"people": "team_id", "animals": ""}
    assert uses(repo, "app/models/all.rb") == [
        "7 select people age name",
        "14 update people name! team_id",
        "15 select people",
    ]
