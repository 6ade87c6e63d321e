"""Send a page's form back as a browser would, with some fields changed."""

from lxml import html

ADMIN = "/admin/leaderboard"


def change(row):
    return f"{ADMIN}/{row._meta.model_name}/{row.pk}/change/"


class Tab:
    """A page that stays open, with its last form as it was when it loaded."""

    def __init__(self, client, address, page=None, form=-1):
        self.client, self.address, self.data = client, address, {}
        page = page or client.get(address)
        assert page.status_code == 200, page.status_code
        forms = html.fromstring(page.text).xpath(
            "//form[@method='post' and not(@id='logout-form')]"
        )
        for name, value in forms[form].form_values():
            self.data.setdefault(name, []).append(value.removeprefix("\n").replace("\n", "\r\n"))

    def send(self, **changes):
        """None unticks a box."""
        data = {name: value for name, value in (self.data | changes).items() if value is not None}
        return self.client.post(self.address, data)

    def save(self, **changes):
        response = self.send(**changes)
        assert response.status_code == 302, problems(response)
        return response


def resubmit(client, address, **changes):
    return Tab(client, address).send(**changes)


def saved(client, address, **changes):
    return Tab(client, address).save(**changes)


def problems(response):
    page = html.fromstring(response.text)
    return " ".join(page.xpath("//*[contains(@class, 'errorlist') or @role='alert']//text()"))
