"""What a person does in the browser."""

from urllib.parse import parse_qsl, urlsplit

from tests.servers import new_visitor, settle


class Visitor:
    def __init__(self, browser, url, **options):
        self.url, self.errors, self.outside, self.sent = url, [], [], []
        self.page = new_visitor(browser, **options).new_page()
        self.page.on("pageerror", lambda error: self.errors.append(error.stack))
        self.page.on(
            "websocket",
            lambda socket: socket.on("framesent", lambda frame: self.sent.append(frame)),
        )
        self.page.on("request", self._watch)

    def _watch(self, request):
        if not request.url.startswith((self.url, "data:", "blob:", "file:")):
            self.outside.append(request.url)

    def open(self, path):
        self.page.goto(path if "://" in path else f"{self.url}/{path}")
        return self.wait()

    def wait(self):
        settle(self.page)
        assert not self.page.locator("[data-testid=stException]").all_inner_texts()
        return self

    @property
    def query(self):
        return dict(parse_qsl(urlsplit(self.page.url).query))

    @property
    def text(self):
        return self.page.locator("body").inner_text()

    def go(self, title):
        if paper := "," in title:
            self.page.get_by_text("Papers", exact=True).first.click()
        self.page.get_by_role("menuitem" if paper else "link", name=title, exact=True).click()
        return self.wait()

    def click(self, name, role="button"):
        self.page.get_by_role(role, name=name).filter(visible=True).first.click()
        return self.wait()

    def choose(self, label, option):
        self.page.get_by_role("combobox", name=label).click()
        self.page.get_by_role("option", name=option).first.click()
        return self.wait()

    def upload(self, key, files):
        payload = [
            {"name": name, "mimeType": "application/octet-stream", "buffer": data}
            for name, data in files.items()
        ]
        uploader = self.page.locator(f"[class*=st-key-upload-{key}-]")
        spent = next(
            name for name in uploader.get_attribute("class").split() if name.startswith("st-key")
        )
        uploader.locator("input[type=file]").set_input_files(payload)
        self.page.locator(f".{spent}").wait_for(state="detached")
        return self.wait()

    def download(self, name):
        with self.page.expect_download() as started:
            self.page.get_by_role("button", name=name).first.click()
        return started.value.path().read_bytes()

    def chart(self, name):
        return self.page.locator(f".coms-chart[data-chart={name}]")

    def cards(self, name):
        return self.page.locator(f"[data-gallery={name}] figure")

    def read(self, name, expression):
        return self.chart(name).evaluate(f"chart => {expression}")

    def selected(self, name):
        return sorted(self.read(name, "chart.data[0].selectedpoints") or [])

    def eye(self, name, scene="scene"):
        return self.read(name, f"chart._fullLayout.{scene}._scene.getCamera().eye")

    def spot(self, name, x, y):
        """A place in a chart's data, in the page's pixels."""
        box = self.chart(name).bounding_box()
        across, down = (
            self.read(name, f"(a => a._offset + a.l2p({at}))(chart._fullLayout.{axis}axis)")
            for axis, at in zip("xy", (x, y), strict=True)
        )
        return box["x"] + across, box["y"] + down

    def press(self, name, x, y):
        self.page.mouse.move(*self.spot(name, x, y))
        self.page.wait_for_timeout(120)
        self.page.mouse.click(*self.spot(name, x, y))
        return self.wait()

    def drag(self, places):
        self.page.mouse.move(*places[0])
        self.page.mouse.down()
        for place in places[1:]:
            self.page.mouse.move(*place, steps=3)
        self.page.mouse.up()
        return self.wait()

    def lasso(self, name, left, right, low, high):
        return self.drag(
            [
                self.spot(name, *corner)
                for corner in ((left, low), (right, low), (right, high), (left, high), (left, low))
            ]
        )

    def turn(self, name, at=(0.5, 0.5)):
        box = self.chart(name).bounding_box()
        x, y = box["x"] + at[0] * box["width"], box["y"] + at[1] * box["height"]
        return self.drag([(x, y), (x + 25, y + 5), (x + 50, y + 10)])
