from monkey import Monkey, answer_dialogs


def test_a_short_spell_of_random_use(explorer, qtbot, monkeypatch):
    answer_dialogs(monkeypatch)
    monkey = Monkey(explorer, seed=1)
    for action in range(1, 121):
        monkey.act()
        qtbot.wait(10)
        if action % 30 == 0:
            monkey.check_picture()
    assert monkey.compared
