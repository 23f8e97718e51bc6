"""What the node kinds of each grammar mean. The grammars agree on much, so each lists only its own part."""

from collections.abc import Mapping
from typing import Final

from msgspec import Struct

_Fields = Mapping[str, tuple[str, str]]


class Kinds(Struct, frozen=True, kw_only=True):
    roles: Mapping[str, str]
    """Kind: what it is to us. A kind that is not listed is as good as its children."""
    members: _Fields
    """Kind: the fields of the object and of the name."""
    calls: _Fields
    """Kind: the fields of the receiver, if the call has one itself, and of what is called."""
    assignments: _Fields
    """Kind: the fields of the target and of the value."""
    has_block_scope: bool = True
    has_implicit_this: bool = False
    cases_fall_through: bool = True


def _roles(**kinds: str) -> dict[str, str]:
    shared = {kind: role for role, listed in _SHARED.items() for kind in listed.split()}
    return shared | {kind: role.rstrip("_") for role, listed in kinds.items() for kind in listed.split()}


_SHARED: Final = {
    "name": "identifier this",
    "wrapper": "parenthesized_expression await_expression",
    "block": "block",
    "group": "expression_statement else_clause finally_clause",
    "if": "if_statement",
    "loop": "while_statement do_statement for_statement",
    "switch": "switch_statement",
    "try": "try_statement",
    "catch": "catch_clause",
    "return": "return_statement",
    "throw": "throw_statement throw_expression",
    "break": "break_statement",
    "continue": "continue_statement",
    "labeled": "labeled_statement",
    "goto": "goto_statement",
    "update": "update_expression",
    "choice": "binary_expression conditional_expression ternary_expression",
    "ignored": "class_declaration class_body type_arguments type_argument_list empty_statement",
}
_SIDES: Final = "left", "right"
_DECLARATOR: Final = "name", "value"

_PYTHON: Final = Kinds(
    roles=_roles(
        wrapper="await",
        function="function_definition lambda",
        group="decorated_definition",
        if_="elif_clause",
        each="for_statement",
        switch="match_statement",
        case="case_clause",
        catch="except_clause except_group_clause",
        throw="raise_statement",
        assert_="assert_statement",
        with_="with_statement",
        yield_="yield",
        outer="global_statement nonlocal_statement",
        index="subscript",
        keyword="keyword_argument",
        spread="list_splat dictionary_splat list_splat_pattern dictionary_splat_pattern",
        choice="boolean_operator",
        comprehension="list_comprehension set_comprehension dictionary_comprehension generator_expression",
        ignored="class_definition decorator pass_statement import_statement import_from_statement type",
    ),
    members={"attribute": ("object", "attribute")},
    calls={"call": ("", "function")},
    assignments={"assignment": _SIDES, "augmented_assignment": _SIDES, "named_expression": _DECLARATOR},
    has_block_scope=False,
    cases_fall_through=False,
)
_TYPESCRIPT: Final = Kinds(
    roles=_roles(
        name="shorthand_property_identifier shorthand_property_identifier_pattern",
        wrapper="non_null_expression as_expression satisfies_expression",
        function="function_declaration function_expression arrow_function method_definition "
        "generator_function generator_function_declaration",
        block="statement_block",
        group="lexical_declaration variable_declaration export_statement",
        declaration="variable_declarator",
        each="for_in_statement",
        case="switch_case switch_default",
        yield_="yield_expression",
        index="subscript_expression",
        spread="spread_element rest_pattern",
        ignored="type_annotation import_statement interface_declaration type_alias_declaration decorator",
    ),
    members={"member_expression": ("object", "property")},
    calls={"call_expression": ("", "function"), "new_expression": ("", "constructor")},
    assignments={
        "assignment_expression": _SIDES,
        "augmented_assignment_expression": _SIDES,
        "variable_declarator": _DECLARATOR,
    },
)
_JAVA: Final = Kinds(
    roles=_roles(
        function="method_declaration constructor_declaration compact_constructor_declaration "
        "lambda_expression",
        block="constructor_body",
        group="local_variable_declaration resource_specification",
        declaration="variable_declarator resource",
        each="enhanced_for_statement",
        switch="switch_expression",
        case="switch_block_statement_group switch_rule",
        try_="try_with_resources_statement",
        with_="synchronized_statement",
        result="yield_statement",
        index="array_access",
        spread="spread_parameter",
        binding="instanceof_expression type_pattern record_pattern_component",
        ignored="modifiers",
    ),
    members={"field_access": ("object", "field")},
    calls={
        "method_invocation": ("object", "name"),
        "object_creation_expression": ("", "type"),
        "explicit_constructor_invocation": ("", "constructor"),
    },
    assignments={
        "assignment_expression": _SIDES,
        "variable_declarator": _DECLARATOR,
        "resource": _DECLARATOR,
    },
    has_implicit_this=True,
)
_CSHARP: Final = Kinds(
    roles=_roles(
        name="implicit_parameter",
        wrapper="arrow_expression_clause",
        function="method_declaration constructor_declaration local_function_statement lambda_expression "
        "anonymous_method_expression operator_declaration conversion_operator_declaration "
        "destructor_declaration",
        group="local_declaration_statement variable_declaration global_statement",
        declaration="variable_declarator",
        each="foreach_statement",
        case="switch_section",
        with_="using_statement lock_statement checked_statement unsafe_statement fixed_statement",
        yield_="yield_statement",
        update="postfix_unary_expression prefix_unary_expression",
        index="element_access_expression",
        keyword="argument",
        binding="declaration_expression declaration_pattern",
        ignored="attribute_list implicit_type predefined_type generic_name nullable_type array_type modifier",
    ),
    members={
        "member_access_expression": ("expression", "name"),
        "member_binding_expression": ("", "name"),
        "conditional_access_expression": ("condition", ""),
    },
    calls={
        "invocation_expression": ("", "function"),
        "object_creation_expression": ("", "type"),
        "constructor_initializer": ("", ""),
    },
    assignments={"assignment_expression": _SIDES, "variable_declarator": _DECLARATOR},
    has_implicit_this=True,
)
_PHP: Final = Kinds(
    roles=_roles(
        name="variable_name",
        function="function_definition method_declaration anonymous_function arrow_function",
        block="compound_statement colon_block",
        if_="else_if_clause",
        each="foreach_statement",
        case="case_statement default_statement",
        yield_="yield_expression",
        index="subscript_expression",
        keyword="argument",
        spread="variadic_unpacking variadic_parameter",
        ignored="declaration_list php_tag",
    ),
    members={
        "member_access_expression": ("object", "name"),
        "nullsafe_member_access_expression": ("object", "name"),
        "scoped_property_access_expression": ("scope", "name"),
    },
    calls={
        "function_call_expression": ("", "function"),
        "member_call_expression": ("object", "name"),
        "nullsafe_member_call_expression": ("object", "name"),
        "scoped_call_expression": ("scope", "name"),
        "object_creation_expression": ("", ""),
    },
    assignments={
        "assignment_expression": _SIDES,
        "augmented_assignment_expression": _SIDES,
        "reference_assignment_expression": _SIDES,
        "static_variable_declaration": _DECLARATOR,
    },
    has_block_scope=False,
)
_GO: Final = Kinds(
    roles=_roles(
        wrapper="literal_element",
        function="function_declaration method_declaration func_literal",
        group="statement_list var_declaration var_spec_list const_declaration",
        declaration="short_var_declaration var_spec const_spec",
        switch="expression_switch_statement type_switch_statement select_statement",
        case="expression_case type_case communication_case default_case",
        later="defer_statement go_statement",
        update="inc_statement dec_statement send_statement",
        index="index_expression",
        list="expression_list",
        spread="variadic_argument variadic_parameter_declaration",
        ignored="type_declaration fallthrough_statement import_declaration",
    ),
    members={"selector_expression": ("operand", "field")},
    calls={"call_expression": ("", "function")},
    assignments={
        "assignment_statement": _SIDES,
        "short_var_declaration": _SIDES,
        "receive_statement": _SIDES,
        "var_spec": _DECLARATOR,
        "const_spec": _DECLARATOR,
    },
    cases_fall_through=False,
)
KINDS: Final = {
    "python": _PYTHON,
    "typescript": _TYPESCRIPT,
    "javascript": _TYPESCRIPT,
    "java": _JAVA,
    "csharp": _CSHARP,
    "php": _PHP,
    "go": _GO,
}
