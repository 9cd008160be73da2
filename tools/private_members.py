"""A mypy plugin: a private member may be used only in the package that defines it.

ruff cannot tell packages apart. This knows the type of what the member is read from.
"""

from mypy.nodes import MemberExpr, NameExpr, TypeInfo
from mypy.plugin import Plugin


def package_of(module):
    return module.fullname if module.is_package_init_file() else module.fullname.rpartition(".")[0]


class PrivateMembers(Plugin):
    def set_modules(self, modules):
        super().set_modules(modules)
        self.modules = modules

    def get_attribute_hook(self, fullname):
        return self._hook(fullname, lambda use: use.default_attr_type)

    def get_method_signature_hook(self, fullname):
        return self._hook(fullname, lambda use: use.default_signature)

    def _hook(self, fullname, unchanged):
        owner, _, name = fullname.rpartition(".")
        if not (owner.startswith("playgraph.") and name.startswith("_") and name[-2:] != "__"):
            return None
        found = self.lookup_fully_qualified(owner)
        if not (found and isinstance(found.node, TypeInfo)):
            return None
        definer = found.node.get_containing_type_info(name)
        if not (definer and definer.fullname.startswith("playgraph.")) or definer.is_named_tuple:
            return None
        package = package_of(self.modules[definer.module_name])

        def check(use):
            member = getattr(use.context, "callee", use.context)
            holder = member.expr if isinstance(member, MemberExpr) else None
            is_own = holder is None or (isinstance(holder, NameExpr) and holder.name == "self")
            if not is_own and package != package_of(use.api.tree):
                use.api.fail(f"{definer.name}.{name} is private to {package}", use.context)
            return unchanged(use)

        return check


def plugin(version):
    return PrivateMembers
