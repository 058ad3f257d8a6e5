"""Removing the text of a page that nobody can see, which is what earlier OCR leaves behind.

Programs hide text in three ways: they draw it in the invisible rendering mode, make it fully
transparent, or draw it first and lay the scan over it.
"""

from collections import Counter
from dataclasses import dataclass, replace

import pikepdf
from pikepdf import ContentStreamInstruction, Dictionary, Matrix, Name, Operator, Rectangle

INVISIBLE_MODE, FILL_MODE = 3, 0
SHOWS_TEXT = ("Tj", "TJ", "'", '"')
# After one of these, text no longer continues from the end of the text before it.
MOVES_TEXT = ("BT", "ET", "Td", "TD", "Tm", "T*", "'", '"')
# An image hides what lies under it if it reaches this close to each edge, as a share of the page.
EDGE_TOLERANCE = 0.01
MAX_FORM_DEPTH = 12

Step = ContentStreamInstruction | pikepdf.ContentStreamInlineImage


@dataclass(frozen=True)
class _State:
    """The part of the graphics state that decides whether something is seen."""

    matrix: Matrix
    text_mode: int = FILL_MODE
    opacity: float = 1
    # Whether a clip, a soft mask or a blend mode may let the page show through an image.
    shows_through: bool = False

    @property
    def hides_text(self) -> bool:
        return self.text_mode == INVISIBLE_MODE or (self.text_mode, self.opacity) == (FILL_MODE, 0)


def remove_hidden_text(pdf: pikepdf.Pdf, page: pikepdf.Page) -> bool:
    """Return whether there was any. Other pages keep what they share with this one."""
    try:
        cleaned = _Cleaner(pdf, Rectangle(page.cropbox)).clean(page.obj, page.resources)
    except (pikepdf.PdfError, ArithmeticError, AttributeError, LookupError, TypeError, ValueError):
        return False  # Viewers draw what they can of damaged content, so it stays as it is.
    if cleaned:
        page.obj.Contents, page.obj.Resources = pdf.make_stream(cleaned[0]), cleaned[1]
    return bool(cleaned)


def xobjects_of(resources: pikepdf.Object) -> Dictionary:
    """The images and forms by name. Viewers pass over an entry of the wrong type."""
    xobjects = resources.get(Name.XObject)
    return xobjects if isinstance(xobjects, Dictionary) else Dictionary()


def with_xobjects(resources: pikepdf.Object, added: dict[str, pikepdf.Stream]) -> Dictionary:
    """A copy, since pages often share their resources."""
    xobjects = dict(xobjects_of(resources).items()) | added
    return Dictionary(dict(resources.items()) | {"/XObject": Dictionary(xobjects)})


class _Cleaner:
    def __init__(self, pdf: pikepdf.Pdf, box: Rectangle) -> None:
        self._pdf = pdf
        across, up = EDGE_TOLERANCE * box.width, EDGE_TOLERANCE * box.height
        self._inner = Rectangle(box.llx + across, box.lly + up, box.urx - across, box.ury - up)

    def clean(
        self,
        owner: pikepdf.Object,
        resources: pikepdf.Object,
        state: _State | None = None,
        is_covered: bool = False,
        depth: int = 0,
    ) -> tuple[bytes, Dictionary] | None:
        """The content and resources of a page or form without hidden text, if it has any."""
        steps = pikepdf.parse_content_stream(owner)
        states = _states(steps, resources, state or _State(Matrix()))
        kept: list[Step] = []
        forms: dict[str, pikepdf.Stream | None] = {}
        # A form that is drawn twice may be hidden only once, so it is left alone.
        uses = Counter(str(step.operands[0]) for step in steps if str(step.operator) == "Do")
        # Going backwards, it is known whether a later image covers the page, and whether visible
        # text takes its place from the end of this text, which then has to stay.
        is_continued = has_changed = needs_font = False
        for step, now in zip(reversed(steps), reversed(states), strict=True):
            operator, replacement = str(step.operator), [step]
            if operator in SHOWS_TEXT:
                if (is_covered or now.hides_text) and not is_continued:
                    replacement, has_changed = _without_text(step), True
                else:
                    is_continued = needs_font = True
            elif operator == "Tf" and not needs_font:
                replacement = []  # Hidden text often has a font that PDF/A would not allow.
            elif operator == "Do":
                drawn = _resource(resources, Name.XObject, step)
                name = str(step.operands[0])
                if drawn.get(Name.Subtype) == Name.Image:
                    is_covered = is_covered or self._covers_page(drawn, now)
                elif drawn.get(Name.Subtype) == Name.Form:
                    needs_font = True
                    if uses[name] == 1 and depth < MAX_FORM_DEPTH:
                        forms[name] = self._clean_form(drawn, resources, now, is_covered, depth)
            is_continued = is_continued and operator not in MOVES_TEXT
            kept += reversed(replacement)
        cleaned = {name: form for name, form in forms.items() if form is not None}
        if not (has_changed or cleaned):
            return None
        return pikepdf.unparse_content_stream(kept[::-1]), with_xobjects(resources, cleaned)

    def _clean_form(
        self,
        form: pikepdf.Object,
        inherited: pikepdf.Object,
        state: _State,
        is_covered: bool,
        depth: int,
    ) -> pikepdf.Stream | None:
        matrix = Matrix(*map(float, form.get(Name.Matrix) or Matrix().shorthand)) @ state.matrix
        is_cut = not self._inner <= matrix.transform(Rectangle(pikepdf.Array(form.BBox)))
        inside = replace(state, matrix=matrix, shows_through=state.shows_through or is_cut)
        resources = form.get(Name.Resources, inherited)
        if not (cleaned := self.clean(form, resources, inside, is_covered, depth + 1)):
            return None
        entries = {key: form[key] for key in form.keys() - {"/Filter", "/DecodeParms", "/Length"}}
        return self._pdf.make_stream(cleaned[0], entries | {"/Resources": cleaned[1]})

    def _covers_page(self, image: pikepdf.Object, state: _State) -> bool:
        is_opaque = not any(image.get(key) for key in ("/ImageMask", "/SMaskInData")) and not (
            image.keys() & {"/SMask", "/Mask", "/OC"}
        )
        area = state.matrix.transform(Rectangle(0, 0, 1, 1))
        return is_opaque and state.opacity == 1 and not state.shows_through and self._inner <= area


def _states(steps: list[Step], resources: pikepdf.Object, state: _State) -> list[_State]:
    """The state in which each step is drawn."""
    states, saved = [], []
    for step in steps:
        match str(step.operator):
            case "q":
                saved.append(state)
            case "Q" if saved:
                state = saved.pop()
            case "cm":
                state = replace(state, matrix=Matrix(*map(float, step.operands)) @ state.matrix)
            case "Tr":
                state = replace(state, text_mode=int(step.operands[0]))
            case "W" | "W*":
                state = replace(state, shows_through=True)
            case "gs":
                settings = _resource(resources, Name.ExtGState, step)
                blends = settings.get(Name.BM, Name.Normal) != Name.Normal
                masks = isinstance(settings.get(Name.SMask), Dictionary)
                state = replace(
                    state,
                    opacity=float(settings.get(Name.ca, state.opacity)),
                    shows_through=state.shows_through or blends or masks,
                )
        states.append(state)
    return states


def _resource(resources: pikepdf.Object, kind: Name, step: Step) -> pikepdf.Object:
    return resources.get(kind, Dictionary()).get(str(step.operands[0]), Dictionary())


def _without_text(step: Step) -> list[Step]:
    """Two of the operators also move to the next line, and later text relies on that."""
    if str(step.operator) in ("Tj", "TJ"):
        return []
    spacing = zip(list(step.operands)[:-1], ("Tw", "Tc"), strict=False)
    return [
        *(ContentStreamInstruction([value], Operator(name)) for value, name in spacing),
        ContentStreamInstruction([], Operator("T*")),
    ]
