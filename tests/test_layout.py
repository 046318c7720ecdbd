"""What import-linter cannot hold: an import inside a function only puts off a slow load."""

import ast

import grimp
from support import ROOT

SLOW = {"torch", "poke_env", "matplotlib"}
EXTRAS = {"huggingface_hub", "openenv", "optuna", "pyarrow", "ray", "sqlalchemy", "wandb"}


def deferred_imports(path):
    functions = ast.FunctionDef | ast.AsyncFunctionDef
    for function in ast.walk(ast.parse(path.read_bytes())):
        for node in ast.walk(function) if isinstance(function, functions) else ():
            if isinstance(node, ast.Import | ast.ImportFrom):
                yield node


def test_imports_inside_functions_put_off_a_slow_package_or_an_extra():
    graph = grimp.build_graph(
        "vgc_rl", include_external_packages=True, exclude_type_checking_imports=True, cache_dir=None
    )
    deferred = []
    for path in (ROOT / "src" / "vgc_rl").rglob("*.py"):
        importer = ".".join(path.relative_to(ROOT / "src").with_suffix("").parts)
        lines = {node.lineno for node in deferred_imports(path)}
        importer = importer.removesuffix(".__init__")
        for imported in graph.find_modules_directly_imported_by(importer):
            details = graph.get_import_details(importer=importer, imported=imported)
            if any(detail["line_number"] in lines for detail in details):
                deferred.append((importer, imported))
    for importer, imported in deferred:
        graph.remove_import(importer=importer, imported=imported)
    needless = [
        pair
        for pair in deferred
        if not {pair[1], *graph.find_upstream_modules(pair[1])} & (SLOW | EXTRAS)
    ]
    assert deferred and needless == []
