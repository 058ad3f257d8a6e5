from dropturk.base.markdown import as_text


def test_the_text_of_markdown_has_its_words_and_links_but_no_markup():
    markdown = "# Rules\n\n- Keep **every** `*`\n- See [the list](https://example.com/a)\nfirst"
    words = "Rules Keep every * See https://example.com/a the list first"
    assert " ".join(as_text(markdown).split()) == words
