from support import check


def test_a_field_is_found_among_bases_that_form_a_cycle():
    check("""
        #- shapes.py
        class Round(Flat):
            def grow(self, by):
                self.size = by
        class Flat(Round):
            def shrink(self, by):
                self.size = by
            def draw(self): ...
        def area(shape: Round):
            shape.size.draw()
            #     ^^^^ reads shapes.py::Round.size
    """)
