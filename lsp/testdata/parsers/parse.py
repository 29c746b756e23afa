"""Reads a JSON list of files, and prints for each its syntax tree, or null if it does not parse."""

import ast
import json
import sys


def meaning(file):
    try:
        if file["name"].endswith(".pth"):
            lines = file["source"].lstrip("\ufeff").splitlines()
            return str([ast.dump(ast.parse(line)) if line.startswith("import") else line for line in lines if not line.startswith("#")])
        # As bytes, so that a coding line counts.
        return ast.dump(ast.parse(file["source"].encode()))
    except (SyntaxError, ValueError):
        return None


json.dump([meaning(file) for file in json.load(sys.stdin)], sys.stdout)
