# Print what Rails' own mapper makes of an application's config/routes.rb, without booting the application.
# Its constants are stand-ins, and every condition on the environment holds.
require "action_controller"
require "active_support/all"
require "json"
require "pathname"

class Anything
  def method_missing(*) = self
  def respond_to_missing?(name, *) = !%i[to_ary to_str to_hash to_a].include?(name)
end

class StandIn
  class << self
    def const_missing(name) = const_set(name, Class.new(StandIn))
    def call(*) = nil
    def matches?(*) = true
    def new(*) = self
    def app(*) = self
    def configuration = Anything.new
  end
end

ROUTES = ActionDispatch::Routing::RouteSet.new
ROUTES.draw_paths << Pathname.new("#{ARGV[0]}/config/routes")

module Rails
  class Railtie; end
  class Engine < Railtie; end
  def self.application = Class.new(Anything) { def routes = ROUTES }.new
  def self.env = Anything.new
  def self.configuration = Anything.new
end

# What gems add is on neither side of the comparison.
class ActionDispatch::Routing::Mapper
  def devise_for(*) = nil
  def mount_avo(*) = nil
end

# rubygems.org keeps its constraints and host names here, and Rails checks their types.
module Patterns
  def self.const_missing(_) = %r{[^/]+}
end

module Gemcutter
  def self.const_missing(_) = "text"
end

def Object.const_missing(name) = const_set(name, Class.new(StandIn))

load "#{ARGV[0]}/config/routes.rb"
listed = ROUTES.routes.flat_map do |route|
  (route.verb.presence || "ANY").split("|").map { [_1, route.path.spec.to_s.delete_suffix("(.:format)")] }
end
puts listed.to_json
