"""Source text of a chosen size and tangle."""


def function(name="f", branches=1, seed=0):
    lines = [f"def {name}(items, limit):", f"    total_{seed} = {seed}"]
    for index in range(branches):
        lines += [
            f"    if items[{index}].size_{name}_{index} > limit + {seed}:",
            f"        total_{seed} += weigh_{name}_{index}(items[{index}], limit - {index})",
        ]
    return "\n".join([*lines, f"    return total_{seed}", ""])


def module(functions=3, branches=2, prefix="f"):
    return "\n\n".join(function(f"{prefix}{index}", branches, index) for index in range(functions))


SMALL = function()
RISKY = module(functions=20, branches=18, prefix="tangle")
