from support import check

from lodemap.languages import load
from lodemap.model.facts import Passing, is_shared

SHOP = """
    #- lib/shop/cart.rb
    module Shop
      class Item
        def price; end
      end
      class Cart
        def total; end
      end
    end
"""


def extract(source, path="a.rb"):
    return load("ruby").extract(path, source.encode())


def test_constants_are_found_lexically_then_in_ancestors_then_at_the_top():
    check(
        SHOP
        + """
    #- app.rb
    class Cart; end
    class Base
      LIMIT = 3
    end
    module Shop
      class Till < Base
        #          ^^^^ extends app.rb::Base
        def open
          Cart.new
          #    ^^^ calls lib/shop/cart.rb::Shop.Cart
          ::Cart.new
          #      ^^^ calls app.rb::Cart
          LIMIT
        # ^^^^^ reads app.rb::Base.LIMIT
        end
      end
    end
    class Shop::Shelf
      Cart.new
      #    ^^^ calls app.rb::Cart
    end
    """
    )


def test_a_module_that_only_wraps_is_defined_by_no_file():
    interface = extract("module Shop\n  VERSION = 1\n  class Cart; end\nend").interface
    assert {one.name for one in interface.definitions if is_shared(one.scope)} == {"VERSION", "Cart"}
    assert interface.namespaces == ["/ruby/Shop"]


def test_reopened_classes_are_one():
    check(
        SHOP
        + """
    #- more.rb
    class Shop::Cart
      def tax
        total
      # ^^^^^ calls lib/shop/cart.rb::Shop.Cart.total
      end
    end
    class String
      def shout; end
    end
    Shop::Cart.new.tax
    #              ^^^ calls more.rb::Cart.tax
    "a".shout
    #   ^^^^^ calls more.rb::String.shout
    "a".upcase
    #   ^^^^^^ external
    """
    )


def test_bare_names_are_locals_or_calls():
    check("""
    #- a.rb
    def helper; end
    class Job
      def total; end
      def run(other)
        [1].each { |total| total }
        total
      # ^^^^^ calls a.rb::Job.total by self
        helper
      # ^^^^^^ calls a.rb::helper
        puts missing
      # ^^^^ external
        #    ^^^^^^^ unknown
        total = other
        total.run
        #     ^^^ unknown
      end
    end
    """)


def test_mixins_serve_instances_or_the_class():
    check("""
    #- a.rb
    module First
      def save; end
    end
    module Second
      def self.included(base) = base.extend(Finders)
      def save; end
    end
    module Finders
      def find = self
    end
    module Tools
      extend self
      def one; end
    end
    module Sums
      module_function
      def two; end
    end
    class Job
      include First
      include Second
      #       ^^^^^^ extends a.rb::Second
      extend Tools
      def save = super
      #          ^^^^^ calls a.rb::Second.save
      class << self
        def build = new
      end
    end
    Job.find.build.save
    #   ^^^^ calls a.rb::Finders.find
    #        ^^^^^ calls a.rb::Job.build
    #              ^^^^ calls a.rb::Job.save
    Job.one
    #   ^^^ calls a.rb::Tools.one
    Job.new.one
    #       ^^^ unknown
    Tools.one
    #     ^^^ calls a.rb::Tools.one
    Sums.two
    #    ^^^ calls a.rb::Sums.two
    """)


def test_macros_with_literal_names_declare_methods():
    check(
        SHOP
        + """
    #- a.rb
    class Till
      attr_accessor :cart
      delegate :total, to: :cart, prefix: true
      #        ^^^^^^ calls lib/shop/cart.rb::Shop.Cart.total
      def_delegator :@cart, :total, :sum
      #                     ^^^^^^ calls lib/shop/cart.rb::Shop.Cart.total
      alias basket cart
      define_method(:item) { Shop::Item.new }
      before_save :item
      #           ^^^^^ possible a.rb::Till.item
      def initialize
        @cart = Shop::Cart.new
      end
    end
    Point = Struct.new(:x) do
      def norm = x
      #          ^ calls a.rb::Point.x
    end
    till = Till.new
    till.basket.total
    #           ^^^^^ calls lib/shop/cart.rb::Shop.Cart.total
    till.cart = till.cart_total
    #    ^^^^ calls a.rb::Till.cart=
    #                ^^^^^^^^^^ calls a.rb::Till.cart_total
    till.item.price
    #         ^^^^^ calls lib/shop/cart.rb::Shop.Item.price
    till.public_send(:sum)
    #                ^^^^ possible a.rb::Till.sum
    """
    )


def test_blocks_are_typed_by_collections_yields_and_yard():
    check(
        SHOP
        + """
    #- a.rb
    class Till
      def initialize
        @items = []
        @items << Shop::Item.new
      end
      def with_cart = yield(Shop::Cart.new)
      # @param carts [Hash{Symbol => Shop::Cart}]
      def run(carts, any)
        @items.each { |item| item.price }
        #                         ^^^^^ calls lib/shop/cart.rb::Shop.Item.price
        @items.map(&:price)
        #           ^^^^^^ calls lib/shop/cart.rb::Shop.Item.price
        with_cart { it.total }
        #              ^^^^^ calls lib/shop/cart.rb::Shop.Cart.total
        carts.each { |_, cart| cart.total }
        #                           ^^^^^ calls lib/shop/cart.rb::Shop.Cart.total
        case any
        when Shop::Item then any.price
        #                        ^^^^^ calls lib/shop/cart.rb::Shop.Item.price
        end
        any.price
        #   ^^^^^ unknown
        return unless any.is_a?(Shop::Cart)
        any.total
        #   ^^^^^ calls lib/shop/cart.rb::Shop.Cart.total by narrowed
      end
    end
    """
    )


def test_requires_are_imports():
    check(
        SHOP
        + """
    #- lib/shop/json.rb
    #- lib/shop.rb
    require "shop/cart"
    #       ^ imports lib/shop/cart.rb
    require_relative "shop/cart"
    #                ^ imports lib/shop/cart.rb
    require File.expand_path("../shop/cart", __FILE__)
    #       ^ imports lib/shop/cart.rb
    require "json"
    #       ^ external
    """
    )


def test_examples_see_the_helpers_of_their_groups():
    check(
        SHOP
        + """
    #- spec/helper.rb
    module Helpers
      def login; end
    end
    RSpec.configure { |config| config.include Helpers }
    #- spec/cart_spec.rb
    RSpec.describe Shop::Cart do
      let(:item) { Shop::Item.new }
      context "when full" do
        it "adds up" do
          login
        # ^^^^^ calls spec/helper.rb::Helpers.login
          expect(subject.total).to eq item.price
          #              ^^^^^ calls lib/shop/cart.rb::Shop.Cart.total
          #                                ^^^^^ calls lib/shop/cart.rb::Shop.Item.price
        end
      end
    end
    """
    )


def test_declarations_tell_tests_visibility_and_parameters():
    source = """
    class CartTest < Minitest::Test
      # Adds it up.
      # @param tax [Float]
      def test_total(tax = 1, *more, round:, **options); end
      test "is empty" do; end
      private def hidden; end
      def shown; end
      private
      def helper; end
    end
    """
    found = {one.name: one for one in extract(source, "test/cart_test.rb").declarations}
    assert {name for name, one in found.items() if one.is_test} == {"test_total", "is empty"}
    assert {name for name, one in found.items() if one.private} == {"hidden", "helper"}
    assert found["test_total"].doc == "Adds it up."
    assert [(p.name, p.type, p.default, p.passing) for p in found["test_total"].parameters] == [
        ("tax", "Float", "1", Passing.OPTIONAL),
        ("more", "", "", Passing.VARIADIC),
        ("round", "", "", Passing.KEYWORD_ONLY),
        ("options", "", "", Passing.KEYWORDS),
    ]


def test_a_broken_file_keeps_the_rest():
    source = "class A < B\n  def f\n    x = ) 1\n  end\n  def g(a, (b, c)) = a.each { |d| d }\nend\n"
    assert {"A.f", "A.g"} <= {one.id for one in extract(source).declarations}
    for end in range(len(source)):
        extract(source[:end])
