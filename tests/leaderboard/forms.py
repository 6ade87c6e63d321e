"""Send a page's form back as a browser would, with some fields changed."""

from lxml import html


def resubmit(client, address, **changes):
    page = client.get(address)
    assert page.status_code == 200, page.status_code
    form = html.fromstring(page.content).xpath("//form[@method='post' and not(@id='logout-form')]")[
        -1
    ]
    data = {}
    for name, value in form.form_values():
        data.setdefault(name, []).append(value.removeprefix("\n"))
    return client.post(address, {k: v for k, v in (data | changes).items() if v is not None})


def saved(client, address, **changes):
    response = resubmit(client, address, **changes)
    assert response.status_code == 302, problems(response)
    return response


def problems(response):
    page = html.fromstring(response.content)
    return " ".join(page.xpath("//*[contains(@class, 'errorlist') or @role='alert']//text()"))
