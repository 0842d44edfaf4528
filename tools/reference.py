"""Write docs/reference.md from the docstrings: python -m tools.reference"""

import inspect
import re
from pathlib import Path

import pandas_fe
from pandas_fe.accessor.plotting import Plots
from pandas_fe.verbs import Verbs

PAGE = Path(__file__).parent.parent / "docs" / "reference.md"


def own_members(cls, skip=()):
    """The public methods and properties that this library defines, in the order of their source."""
    members = {}
    for base in cls.__mro__:
        if base.__module__.startswith("pandas_fe"):
            for name, member in vars(base).items():
                public = not name.startswith("_") and name not in skip
                if public and (inspect.isfunction(member) or isinstance(member, property)) and member.__doc__:
                    members.setdefault(name, member)
    return members


def call(name, member):
    if isinstance(member, property):
        return name
    parameters = [one for one in inspect.signature(member).parameters.values() if one.name != "self"]
    plain = inspect.Signature([one.replace(annotation=one.empty) for one in parameters])
    return f"{name}{plain}".replace("Ellipsis", "...")


def markdown(docstring):
    """The text with its arguments as a list and its example as a code block."""
    text, prompt, example = inspect.cleandoc(docstring).partition(">>> ")
    text = re.sub(
        r"^Args:\n((?:    .*\n?)+)",
        lambda block: re.sub(r"(?m)^    (\*{0,2}\w+):", r"- `\1`:", block[1]),
        text,
        flags=re.M,
    )
    text = re.sub(r"^Returns:\n    ", "Returns: ", text, flags=re.M)
    text = re.sub(r"(?m)^ {4,}", "  ", text).strip()
    return f"{text}\n\n```pycon\n{prompt}{example}\n```" if prompt else text


def page():
    verbs = own_members(Verbs)
    sections = {
        "Steps, on `df.fe` and `Recipe`": verbs,
        "Other methods of `df.fe`": own_members(pandas_fe.FeatureAccessor, verbs),
        "`Recipe`": own_members(pandas_fe.Recipe, verbs),
        "`df.fe.plot`": own_members(Plots),
        "A report": own_members(pandas_fe.Report),
        "`pandas_fe`": {"fe": pandas_fe.fe, "load": pandas_fe.load},
    }
    parts = ["# Reference", "Generated from the docstrings by `python -m tools.reference`."]
    for title, members in sections.items():
        parts.append(f"## {title}")
        for name, member in members.items():
            parts += [f"### {name}", f"`{call(name, member)}`", markdown(member.__doc__)]
    return "\n\n".join(parts) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
