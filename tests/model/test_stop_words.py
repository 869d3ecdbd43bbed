from gensim.parsing.preprocessing import STOPWORDS

from model.stop_words import FILLERS, _english_stop_words


def test_the_list_that_is_read_from_gensims_source_is_the_one_that_it_exports():
    assert _english_stop_words() == STOPWORDS | set(FILLERS.split())
