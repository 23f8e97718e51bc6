import pytest


@pytest.fixture
def shop(repo):
    return repo.write("""
        #- go.mod
        module example.test/shop
        #- store.go
        package shop
        type Saver interface{ Save(key string, done func(a, b int)) error }
        type Store interface {
            Saver
            Close()
        }
        type sealed interface{ seal() }
        func Flush(store Store) {
            store.Save("k", nil)
            store.Close()
        }
        #- disk/disk.go
        package disk
        type Disk struct{ Handle }
        func (d *Disk) Save(name string, then func(int, int)) (err error) { return nil }
        func (d *Disk) seal() {}
        type Handle struct{}
        func (h Handle) Close() {}
        type Door struct{}
        func (Door) Close() {}
        func (Door) Save() error { return nil }
        type Quiet struct{ Door }
        func (Quiet) Close() {}
        func Shut(door Door) { door.Close() }
    """)


def ids(rows):
    return [row["id"] for row in rows]


def test_a_type_with_all_the_methods_is_a_possible_implementer(shop):
    subtypes = shop.ask("hierarchy", target="Store")["subtypes"]
    assert [(row["id"], row["tier"]) for row in subtypes] == [("disk/disk.go::Disk", "possible")]
    bases = ids(shop.ask("hierarchy", target="disk/disk.go::Disk")["bases"])
    assert sorted(bases) == ["disk/disk.go::Handle", "store.go::Saver", "store.go::Store"]


def test_an_unexported_method_is_met_only_in_its_package(shop):
    assert not shop.ask("hierarchy", target="sealed").get("subtypes")


def test_an_embedded_method_implements_for_the_type_around_it(shop):
    assert ids(shop.ask("hierarchy", target="Store.Close")["overridden_by"]) == ["disk/disk.go::Handle.Close"]
    assert ids(shop.ask("hierarchy", target="Handle.Close")["overrides"]) == ["store.go::Store.Close"]


@pytest.mark.parametrize("operation", ["callers", "impact"])
def test_calls_through_an_interface_possibly_reach_its_implementers(shop, operation):
    assert "Flush" in shop.run(operation, "Disk.Save")
    assert "Flush" in shop.run(operation, "Handle.Close")
    assert "Flush" not in shop.run(operation, "Door.Close")


def test_hiding_an_embedded_method_is_no_override(shop):
    assert "Shut" not in shop.run("callers", "Quiet.Close")
