"""What a Rails route leads to: actions and their callbacks. Also Rack middleware, jobs and channels."""

from collections.abc import Iterator
from typing import Final

from lodemap.frameworks.gaps import gap_at
from lodemap.frameworks.inflection import camel, snake
from lodemap.frameworks.routes import controllers
from lodemap.frameworks.routes.wiring import Entry, Middleware, Wiring
from lodemap.frameworks.values import Values
from lodemap.model.sketch import Form, Node, Part

_CALLBACKS: Final = frozenset(
    f"{verb}{when}_action"
    for verb in ("", "prepend_", "append_", "skip_")
    for when in ("before", "around", "after")
)
_JOBS: Final = {"ActiveJob.Base": "rails", "Sidekiq.Job": "sidekiq", "Sidekiq.Worker": "sidekiq"}
_CHANNEL_EVENTS: Final = ("subscribed", "unsubscribed", "receive")
_POSITION_OF_MIDDLEWARE: Final = {"use": 0, "unshift": 0, "insert": 1, "insert_before": 1, "insert_after": 1}


def find(code: Values, found: Wiring) -> None:
    for holder in controllers.classes_with(
        code, "ruby", "ActiveJob", "ApplicationJob", "Sidekiq", "ActionCable"
    ):
        bases = controllers.outside_bases(code, holder)
        methods = [one for one in holder.parts if one.form == Form.FUNCTION]
        for method in methods:
            if method.text == "perform" and (jobs := sorted(bases & _JOBS.keys())):
                found.entries.append(Entry(id=code.name_of(method), kind="task", framework=_JOBS[jobs[0]]))
            elif method.text in _CHANNEL_EVENTS and "ActionCable.Channel.Base" in bases:
                found.entries.append(Entry(id=code.name_of(method), kind="listener", framework="rails"))
    for root in code.sketches_with(["ruby"], "middleware"):
        found.middleware.extend(_rack_middleware(code, root))
    for root in code.sketches_with(["ruby"], "Sinatra", "Grape"):
        for base in (one for holder in root.walk(Form.CLASS) for one in holder.all(Part.BASE)):
            if controllers.spelled(base) in ("Sinatra.Base", "Sinatra.Application", "Grape.API"):
                found.gaps.append(gap_at(base, f"the routes of {controllers.spelled(base.of)} are not read"))


def _rack_middleware(code: Values, root: Node) -> Iterator[Middleware]:
    for call in root.walk(Form.CALL):
        stack = call.receiver if call.text in _POSITION_OF_MIDDLEWARE else None
        owner = stack.receiver if stack and stack.text == "middleware" else None
        added = call.argument(_POSITION_OF_MIDDLEWARE.get(call.text))
        if added and owner and owner.text in ("config", "application", "app"):
            name = controllers.label_of(code, added, "call")
            yield Middleware(name=name, framework="rails", path=call.path, line=call.line)


class Actions:
    """Controllers are found as Rails loads them: by the path of their file."""

    def __init__(self, code: Values) -> None:
        self._code = code
        self._files: dict[str, list[str]] = {}
        for path in controllers.paths_like(code, "controllers/*_controller.rb"):
            name = path.rpartition("controllers/")[2].removesuffix("_controller.rb")
            self._files.setdefault(name, []).append(path)
        self._callbacks: dict[Node, list[Node]] = {}

    def find(self, target: str, near: str) -> tuple[str, list[str]]:
        """Give the handler of `users#show` and its callbacks. An action without a method has its class."""
        name, _, action = target.partition("#")
        root = self._code.sketch(controllers.nearest(self._files.get(name, ()), near))
        wanted = camel(f"{name.rpartition('/')[2]}_controller").lower()
        classes = root.walk(Form.CLASS) if root else ()
        if not (holder := next((one for one in classes if one.text.lower() == wanted), None)):
            return f"{'.'.join(map(camel, name.split('/')))}Controller.{action}", []
        handler = controllers.method_of(self._code, holder, action) or holder
        return self._code.name_of(handler), self._around(holder, action)

    def _around(self, holder: Node, action: str) -> list[str]:
        names: dict[str, None] = {}
        for call in self._callback_calls(holder):
            given = {text: self._name(holder, text) for one in call.items if (text := self._code.text(one))}
            blocks = [one for one in call.parts if one.form == Form.FUNCTION]
            labels = [*given.values(), *(f"{call.text} at {one.path}:{one.line}" for one in blocks)]
            applies = self._applies(call, action)
            # A callback that is set again replaces the earlier one, whatever its conditions were.
            if not call.text.startswith("skip_") or (applies and not {"if", "unless"} & call.labelled.keys()):
                names = {name: None for name in names if name not in labels}
            if applies and not call.text.startswith("skip_"):
                added = dict.fromkeys(labels)
                names = added | names if call.text.startswith("prepend_") else names | added
        return list(names)

    def _callback_calls(self, holder: Node) -> list[Node]:
        if holder not in self._callbacks:
            self._callbacks[holder] = [
                call
                for each in reversed(controllers.lineage(self._code, holder))
                for statement in each.all(Part.BODY)
                if statement.form != Form.FUNCTION and statement.form != Form.CLASS
                for call in statement.walk(Form.CALL)
                if call.text in _CALLBACKS and not any(one.text for one in call.around(Form.FUNCTION))
            ]
        return self._callbacks[holder]

    def _name(self, holder: Node, callback: str) -> str:
        method = controllers.method_of(self._code, holder, callback)
        return self._code.name_of(method) if method else callback

    def _applies(self, call: Node, action: str) -> bool:
        only, excepted = (self._code.texts(call.labelled.get(name)) for name in ("only", "except"))
        return (only is None or action in only) and action not in (excepted or ())

    def is_api_only(self, routes: str) -> bool:
        root = self._code.sketch(f"{routes.rpartition('config/routes')[0]}config/application.rb")
        settings = root.walk(Form.ASSIGN) if root else ()
        return any(
            (target := one.one(Part.TARGET))
            and target.text == "api_only"
            and one.value
            and one.value.text == "true"
            for one in settings
        )

    def isolated_module(self, engine: str, routes: str) -> str:
        """Give the folder that an engine keeps its controllers in."""
        folder = "/".join(map(snake, engine.split(".")[:-1]))
        root = self._code.sketch(f"{routes.rpartition('config/routes')[0]}lib/{folder}/engine.rb")
        return folder if root and any(one.text == "isolate_namespace" for one in root.walk(Form.CALL)) else ""
