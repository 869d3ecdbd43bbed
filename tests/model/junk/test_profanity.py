"""All sentences here are invented."""

import pyarrow as pa
import pytest

from model.junk.profanity import has_profanity

SWEARING = """\
en The battery is fucking great.
en The battery is SHIT.
en Un-fucking-believable sound
en This f***ing lid
en What a piece of sh1t
en A load of bull$hit, really
en It is s**t!
en f u c k this zip
en The seller is an a$$hole
en It broke, oh @#$%!
en The ending is ♥♥♥♥♥♥♥.
en Crappy hinge
de Der Akku ist scheiße.
de So ein Sch**ß
de Das Kabel ist fucking gut
fr Une vraie merde, ce câble
fr Putain, quel son !
es La batería es una mierda
es Suena de puta madre
it Che cazzo di batteria
pt Bom pra caralho
nl Wat een kutding
ru Звук просто охуенный
ru Ну и г*вно
ru Ох*енный звук
en A r*tarded design
ru Заебался чинить
id Sellernya bangsat
ko 배터리 존나 좋아요
ja このバッテリーはクソです
zh 这电池真他妈的差"""
ONLY_IN_ITS_LANGUAGE = """\
en The seller was a dick.
en Only a retard would design this.
fr Le vendeur est con.
pt Que bosta de cabo
nl Echt kut
id Barangnya kayak tai"""
CLEAN = """\
en Bought in Scunthorpe, a classic assortment for the assassin class.
en The stopcock, the ball cock and the cocktail shaker arrived with Moby Dick and Dickens.
en Shiitake and shitake scraps, a Matsushita knob, a title and a basement.
en The nipple is soft, the baby sucks well, and the breast pump is quiet.
en Costs $$$$ but is worth 5***** and A*** from me, it is **so** good ♥♥♥
en L*W*H 10*20*30, a mishit, flame retardant, made in Niger, for a bullet hell game.
de Das Kabel ist dick, die Lampe ist hell, und die Kund*innen marschieren.
de Ein Ass im Ärmel, und der Barsch schmeckt.
fr Livré en retard, un conseil : le calcul est bon, et le Chianti aussi.
es Viene con cable para la computadora, sin disputa.
it Con la scatola, una fontana e una cazzuola.
nl Je kunt het huren, die is dik.
sv Batteriet tog slut.
ru Не надо оскорблять, три рубля за хлеба, плохую скидку требую, себе в Херсон, сукно.
id Makanan anjing ini enak, bahan tahan lama di pantai.
ko 새로운 시발점이 된 제품, 역시발림성이 좋아요
ja ピンクソルトとファックスを早くそっと送る
zh 给他妈妈的礼物，妈妈的最爱，我操作很顺"""


def found(line, *, knowing_language=True):
    language, text = line.split(" ", 1)
    return has_profanity(pa.array([text]), pa.array([language]) if knowing_language else None).item()


@pytest.mark.parametrize("line", SWEARING.splitlines())
def test_swearing_is_found_with_or_without_the_language(line):
    assert found(line)
    assert found(line, knowing_language=False)


@pytest.mark.parametrize("line", ONLY_IN_ITS_LANGUAGE.splitlines())
def test_a_word_that_is_ordinary_elsewhere_needs_its_language(line):
    assert found(line)
    assert not found(line, knowing_language=False)


@pytest.mark.parametrize("line", CLEAN.splitlines())
def test_ordinary_words_are_not_taken_for_swearing(line):
    assert not found(line)
    assert not found(line, knowing_language=False)


def test_each_row_is_judged_by_its_own_language():
    texts = pa.chunked_array([["dick", None], ["dick", "dick", "shit"]])
    languages = pa.chunked_array([["de"], ["en", "en", None, None]])
    assert has_profanity(texts, languages).tolist() == [False, False, True, False, True]
    assert has_profanity(texts[:0], languages[:0]).tolist() == []
