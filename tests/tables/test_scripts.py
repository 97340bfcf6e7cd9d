import polars as pl
import pytest

import graphres

TWINS = {
    "patronymics": {
        "Фамилия": ["Лаптев", "Лаптев", "Лаптев", "Руднева"],
        "Имя": ["Глеб", "Глеб", "Тимофей", "Алла"],
        "Отчество": ["Ильич", "Ильич", "Ильич", "Олеговна"],
        "Дата рождения": ["04.05.1982", "1982-05-04", "04.05.1982", "17.01.1966"],
    },
    "han": {
        "姓名": ["王小明", "王 小明", "王小红", "陈建国"],
        "电话": ["0571-8801-2233", "(0571) 8801 2233", "0571-8801-2233", "021-6400-9876"],
    },
}


@pytest.mark.parametrize("script", TWINS)
def test_siblings_who_share_most_of_a_name_stay_apart(script):
    entities = graphres.resolve(pl.DataFrame(TWINS[script]), in_memory=True, quiet=True).table["entity"]
    assert entities[0] == entities[1]
    assert entities.n_unique() == 3
