"""The parameters that pages share, and those of the pages about one picture."""

from dataclasses import dataclass

from coms_viz.ui.parameters import Flag, Number, Region, Scope, Several, Text, page

LAST = 10**7  # of a number whose real limit depends on the data


class App(Scope):
    """These follow the visitor everywhere."""

    data = Text()
    family = Text()


class Settings:
    """How pictures are described, and which two of the dimensions are shown."""

    def __init__(self, pages: str, usual: str) -> None:
        self.preset, self.detector, self.descriptor = Text(), Text(), Text()
        self.keypoints, self.bins = Number(50, 2000, 500), Number(2, 30, 10)
        self.binning, self.margins = Text(), Text()
        basis = [self.preset, self.descriptor]
        self.x, self.y = Number(1, LAST, 1, reset_by=basis), Number(1, LAST, 2, reset_by=basis)
        type("Settings", (Scope,), vars(self), page=pages)
        self.pages, self.usual = pages.split(), usual


DATASET_SETTINGS, PHOTO_SETTINGS = Settings("", "dense"), Settings("image learn", "paper")


def settings() -> Settings:
    """Those of the present page."""
    return PHOTO_SETTINGS if page() in PHOTO_SETTINGS.pages else DATASET_SETTINGS


class Dataset(Scope, reset_by=[App.data]):
    """These follow the visitor from page to page, and end with their dataset."""

    level = Text()  # of the folders that are classes
    labels = Text()  # the steps laid over the folders, in order
    reading = Text()  # the choices for those steps
    sheet = Text()  # a step that is still on trial
    draft = Text(reset_by=[sheet])  # and its choices
    column = Text(reset_by=[labels])
    only = Text(reset_by=[column])
    browse = Text()
    photo = Text()
    photo_frame = Number(0, LAST, 0, reset_by=[photo])
    region = Region(reset_by=[photo])


class Image(Scope, page="image"):
    view = Text()
    shade = Text()


class Search(Scope, page="search"):
    search = Text()
    by = Text()
    method = Text()
    match = Text(
        reset_by=[
            App.data,
            DATASET_SETTINGS.preset,
            Dataset.photo,
            Dataset.region,
            Dataset.only,
            by,
        ]
    )
    concept = Text(reset_by=[App.data])
    yes = Several(reset_by=[App.data])
    no = Several(reset_by=[App.data])


class Papers(Scope, page="papers"):
    experiment = Text()
    methods = Several()
    presets = Several()
    method = Text()
    rival = Text()
    weight = Number(0.0, 1.0, 0.5)
    rankers = Several()


class Protocol:
    """Classify and the papers' page each have these of their own."""

    def __init__(self, page: str) -> None:
        self.protocol, self.kernel, self.refit = Text(), Text(), Flag()
        self.split_by = Text(reset_by=[App.data])
        self.folds, self.splits = Number(2, 20, 5), Number(1, 20, 3)
        self.n, self.seed = Number(1, 100_000, 5), Number(0, 9999, 0)
        type(page, (Scope,), vars(self), page=page)


class Objects(Scope, page="objects"):
    task = Text()
    object = Text()
    object_frame = Number(0, LAST, 0, reset_by=[object])
    object_region = Region(reset_by=[object])
    scene = Text()
    scene_frame = Number(0, LAST, 0, reset_by=[scene])
    threshold = Number(0.05, 0.95, 0.4)
    use_colour = Flag(True)
    ica = Flag(True)
    components = Text()
    density = Text()
    gaussians = Number(1, 20, 5)
    k = Text()
    views = Text()


@dataclass(frozen=True)
class Picture:
    """The parameters that together name a picture."""

    reference: Text  # "source/path"
    frame: Number[int]


PHOTO = Picture(Dataset.photo, Dataset.photo_frame)
OBJECT = Picture(Objects.object, Objects.object_frame)
SCENE = Picture(Objects.scene, Objects.scene_frame)
CLASSIFY_PROTOCOL, PAPERS_PROTOCOL = Protocol("classify"), Protocol("papers")
