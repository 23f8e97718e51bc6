from support import check

from lodemap.languages import load


def test_vue_scripts_and_template():
    check("""
        #- price.ts
        export function format(n: number) {}
        #- price-tag.vue
        <template><b /></template>
        #- App.vue
        <!-- <script>format()</script> -->
        <script lang="ts">export const size = 1</script>
        <script setup lang="ts" generic="T extends Array<string>">import { format } from "./price"
        import PriceTag from "./price-tag.vue"
        //     ^^^^^^^^ imports price-tag.vue::PriceTag
        function pay(): void { format(size) }
        //                     ^^^^^^ calls price.ts::format
        function item() {}
        </script>
        <template>
          <PriceTag title="é > {{" :class="{ a: format(1) }" @click="pay(); format(2)" />
         //^^^^^^^^ calls price-tag.vue::PriceTag
          //                                                                ^^^^^^ calls price.ts::format
          <price-tag @click="pay" :class="{ a: format(1) }">{{ size }}</price-tag>
          //                 ^^^ reads App.vue::pay
          //                                   ^^^^^^ calls price.ts::format
          //                                                   ^^^^ reads App.vue::size
          <i /><price-tag v-for="item in format(3)" :key="item()" />
          //    ^^^^^^^^^ calls price-tag.vue::PriceTag
          //                             ^^^^^^ calls price.ts::format
          //                                              ^^^^ unknown
        </template>
        <style>a { color: pay(1) }</style>
    """)


def test_a_vue_tag_without_an_import_is_possibly_the_file_of_that_name():
    check("""
        #- parts/AppLink.vue
        <template><a /></template>
        #- Page.vue
        <template><app-link /><RouterView /></template>
        //         ^^^^^^^^ possible parts/AppLink.vue::AppLink
        //                     ^^^^^^^^^^ external
    """)


def test_vue_options_are_seen_by_the_template(repo):
    repo.write("""
        #- Cart.vue
        <template><a @click="clear()" /></template>
        <script>
        export default defineComponent({ methods: { clear() {} } })
        </script>
        #- main.js
        import Basket from "./Cart.vue"
        new Basket()
    """)
    calls = {(call["file"], call["line"], call["target_line"]) for call in repo.export("calls")}
    assert calls == {("Cart.vue", 1, 3), ("main.js", 2, 1)}


def test_svelte_blocks_and_directives():
    check("""
        #- Row.svelte
        <p>row</p>
        #- List.svelte
        <script>
          import Row from "./Row.svelte"
          function rows() {}
          function focus() {}
        </script>
        {#each rows() as row (row.id)}
        //     ^^^^ calls List.svelte::rows
          <i /><Row {...rows()} on:click={() => { focus() }} />
          //    ^^^ calls Row.svelte::Row
          //            ^^^^ calls List.svelte::rows
          //                                      ^^^^^ calls List.svelte::focus
        {:else if rows()}
        //        ^^^^ calls List.svelte::rows
          <input use:focus />
          //         ^^^^^ reads List.svelte::focus
        {/each}
    """)


def test_astro_front_matter_and_expressions():
    check("""
        #- Card/index.astro
        <div />
        #- page.astro
        ---
        import Card from "./Card/index.astro"
        function posts(): string[] { return [] }
        const all = posts()
        //          ^^^^^ calls page.astro::posts
        ---
        <ul>{posts().map((post) => <Card title={post} />)}</ul>
        //   ^^^^^ calls page.astro::posts
        //                          ^^^^ calls Card/index.astro::Card
        <script>function wake() {}; wake()</script>
        //                          ^^^^ calls page.astro::wake
    """)


def test_any_cut_of_a_component_is_read():
    source = b'---\nf()\n---\n<script lang="ts">g()</script><A.B :a="{b}" v-for="x in y">{{ z }}{@const a}'
    for ending in ("vue", "svelte", "astro"):
        for cut in range(len(source)):
            assert load(ending).extract(f"a.{ending}", source[:cut]).declarations[-1].name == "A"


def test_aliases_that_a_framework_sets():
    check("""
        #- web/package.json
        {"name": "web"}
        #- web/src/lib/Row.svelte
        <p />
        #- web/src/routes/page.svelte
        <script>import Row from "$lib/Row.svelte"; import Same from "@/lib/Row.svelte"</script>
        <p><Row /><Same /></p>
        //  ^^^ calls web/src/lib/Row.svelte::Row
        //         ^^^^ calls web/src/lib/Row.svelte::Row
    """)
