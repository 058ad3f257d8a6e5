"""The languages that the bundled model learns, and the letters of each."""

import string
import unicodedata
from dataclasses import dataclass

CURRENCY_SIGNS = "$€£¥₹₽₺₴₸₫"
_A_TO_Z = string.ascii_lowercase
_RUSSIAN = "абвгдеёжзийклмнопрстуфхцчшщъыьэюя"
_SOUTH_SLAVIC = "абвгдежзијклљмнњопрстуфхцчџш"
_TONES = "\u0300\u0301\u0303\u0309\u0323"
_TONED_VOWELS = "".join(
    unicodedata.normalize("NFC", vowel + tone) for vowel in "aăâeêioôơuưy" for tone in _TONES
)


@dataclass(frozen=True)
class Language:
    name: str
    letters: str  # in lower case
    # A language with no word list of its own is practised on this one's words, respelt.
    stand_in: str = ""


def _latin(name: str, more_letters: str = "", stand_in: str = "") -> Language:
    return Language(name, _A_TO_Z + more_letters, stand_in)


# By ISO 639 code.
LANGUAGES = {
    "af": _latin("Afrikaans", "áéèêëíîïóôöúû"),
    "az": _latin("Azerbaijani", "çəğıöşü"),
    "br": _latin("Breton", "âêñùü"),
    "ca": _latin("Catalan", "àçèéíïòóúü"),
    "co": _latin("Corsican", "àèìïòù"),
    "cs": _latin("Czech", "áčďéěíňóřšťúůýž"),
    "cy": _latin("Welsh", "áâêëîïôöûŵŷ"),
    "da": _latin("Danish", "åæéø"),
    "de": _latin("German", "äößü"),
    "en": _latin("English"),
    "eo": _latin("Esperanto", "ĉĝĥĵŝŭ"),
    "es": _latin("Spanish", "áéíñóúü"),
    "et": _latin("Estonian", "äõöšüž"),
    "eu": _latin("Basque", "ñ"),
    "fi": _latin("Finnish", "äåö"),
    "fil": _latin("Filipino", "ñ"),
    "fo": _latin("Faroese", "áæðíóøúý"),
    "fr": _latin("French", "àâçèéêëîïôœùûüÿ"),
    "fy": _latin("Frisian", "âéêëïôúû"),
    "ga": _latin("Irish", "áéíóú"),
    "gd": _latin("Scottish Gaelic", "àèìòù"),
    "gl": _latin("Galician", "áéíïñóúü"),
    "hr": _latin("Croatian, Bosnian and Serbian in Latin letters", "čćđšž"),
    "hsb": _latin("Sorbian", "čćěłńóŕřśšźž", stand_in="pl"),
    "hu": _latin("Hungarian", "áéíóöőúüű"),
    "id": _latin("Indonesian"),
    "is": _latin("Icelandic", "áæðéíóöþúý"),
    "it": _latin("Italian", "àèéìòù"),
    "la": _latin("Latin"),
    "lb": _latin("Luxembourgish", "äéëü"),
    "lt": _latin("Lithuanian", "ąčęėįšųūž"),
    "lv": _latin("Latvian", "āčēģīķļņšūž"),
    "ms": _latin("Malay"),
    "mt": _latin("Maltese", "àċġħż"),
    "nb": _latin("Norwegian", "åæéø"),
    "nl": _latin("Dutch", "éèëïóö"),
    "oc": _latin("Occitan", "àáçèéíïòóú"),
    "pl": _latin("Polish", "ąćęłńóśźż"),
    "pt": _latin("Portuguese", "àáâãçéêíóôõú"),
    "ro": _latin("Romanian", "ăâîșț"),
    "se": _latin("Northern Sami", "áčđŋšŧž", stand_in="fi"),
    "sk": _latin("Slovak", "áäčďéíĺľňóôŕšťúýž"),
    "sl": _latin("Slovene", "čšž"),
    "sq": _latin("Albanian", "çë"),
    "sv": _latin("Swedish", "åäéö"),
    "sw": _latin("Swahili"),
    "tr": _latin("Turkish", "âçğıîöşûü"),
    "uz": _latin("Uzbek"),
    "vi": _latin("Vietnamese", "ăâđêôơư" + _TONED_VOWELS),
    "be": Language("Belarusian", "абвгдеёжзійклмнопрстуўфхцчшыьэюя"),
    "bg": Language("Bulgarian", "абвгдежзийклмнопрстуфхцчшщъьюя"),
    "kk": Language("Kazakh", _RUSSIAN + "әғқңөұүһі"),
    "kv": Language("Komi", _RUSSIAN + "іӧ", stand_in="ru"),
    "ky": Language("Kyrgyz", _RUSSIAN + "ңөү"),
    "mk": Language("Macedonian", _SOUTH_SLAVIC + "ѓѕќ"),
    "mn": Language("Mongolian", _RUSSIAN + "өү"),
    "ru": Language("Russian", _RUSSIAN),
    "sr": Language("Serbian", _SOUTH_SLAVIC + "ђћ"),
    "tg": Language("Tajik", _RUSSIAN + "ғӣқӯҳҷ"),
    "tt": Language("Tatar", _RUSSIAN + "әҗңөүһ", stand_in="kk"),
    "uk": Language("Ukrainian", "абвгґдеєжзиіїйклмнопрстуфхцчшщьюя"),
    "el": Language("Greek", "αβγδεζηθικλμνξοπρσςτυφχψωάέήίόύώϊϋΐ"),
}


def in_capitals(text: str, language: str = "") -> str:
    """As that language's printers write them. The micro sign is no letter, and stays."""
    if language in ("az", "tr"):
        text = text.replace("i", "İ")
    capitals = "µ".join(part.upper() for part in text.replace("ΐ", "ϊ").split("µ"))
    return capitals.translate(_WITHOUT_TONOS) if len(text) > 1 else capitals


def in_small_letters(text: str, language: str = "") -> str:
    """Python would give the Turkish İ a second dot, and the Turkish I one that it never had."""
    text = text.replace("I", "ı") if language in ("az", "tr") else text
    return text.replace("İ", "i").lower()


def both_cases(code: str) -> str:
    letters = LANGUAGES[code].letters
    capitals = (in_capitals(letter, code) for letter in letters)
    return "".join(dict.fromkeys(letters + "".join(capitals)))


_WITHOUT_TONOS = str.maketrans("ΆΈΉΊΌΎΏ", "ΑΕΗΙΟΥΩ")
