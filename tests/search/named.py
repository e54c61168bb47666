"""Parts by the names of their files."""


def names(matches):
    return [match.part.path.stem for match in matches]


def part(library, name):
    return next(part for part in library.parts if part.path.stem == name)
