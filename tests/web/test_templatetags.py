import io

import pytest
from django.template import engines
from PIL import Image


def render(source, **context):
    return engines["django"].from_string(source).render(context)


def test_components_keep_peoples_text_as_text():
    source = (
        "{% badge text %}{% stat text text text %}{% crop text text %}{% copy_field text text %}"
        "{% chart spec text %}{% table text %}{% endtable %}{% progress 1 2 text %}"
        "{% empty_state text %}{% endempty_state %}{% post_button text text confirm=text x=text %}"
    )
    text = '"><script>'
    assert "<script" not in render(source, text=text, spec={"label": text})


@pytest.mark.parametrize(
    ("source", "shown"),
    [
        ("{{ 0.9876|percent }}", "98.8%"),
        ("{{ None|percent }}", "–"),
        ("{{ 1234.5|money }}", "1,234.50\xa0USD"),
        ("{{ 0.01|money:4 }}", "0.01\xa0USD"),
        ("{{ 0.0125|money:4 }}", "0.0125\xa0USD"),
        ("{{ 2.46|duration }}", "2.5 s"),
        ("{{ 3599|duration }}", "1 h 0 min"),
        ("{% progress 999 1000 %}", ">99%<"),
        ("{% progress 0 0 %}", ">0%<"),
    ],
)
def test_figures_read_well(source, shown):
    assert shown in render(source)


def test_a_crop_is_given_its_own_media_type():
    photo = io.BytesIO()
    Image.new("L", (8, 8)).save(photo, "JPEG")
    assert 'src="data:image/jpeg;' in render("{% crop image %}", image=photo.getvalue())


def test_a_live_region_reloads_only_until_its_work_is_done(rf):
    source, request = "{% live 2 until=is_done %}{% endlive %}", rf.get("/jobs/?page=2")
    assert 'hx-get="/jobs/?page=2"' in render(source, request=request, is_done=False)
    assert "hx-get" not in render(source, request=request, is_done=True)
