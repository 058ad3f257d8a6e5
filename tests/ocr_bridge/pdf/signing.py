import io

import pikepdf
from pikepdf import Dictionary, Name


def signed(data):
    """The PDF with a signature field that is filled in. Nothing here checks its cryptography."""
    with pikepdf.open(io.BytesIO(data)) as document:
        value = Dictionary(Type=Name.Sig, Contents=b"seal")
        field = Dictionary(FT=Name.Sig, T="Signed", V=value, Subtype=Name.Widget, Rect=[0, 0, 0, 0])
        document.pages[0].Annots = [document.make_indirect(field)]
        document.Root.AcroForm = Dictionary(Fields=list(document.pages[0].Annots), SigFlags=1)
        document.save(out := io.BytesIO())
    return out.getvalue()
