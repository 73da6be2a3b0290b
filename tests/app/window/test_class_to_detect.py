from swarmscope.app.pages.positive import PositiveChoice


def test_names_that_do_not_settle_it_give_each_recall(user, make_table):
    user.drop(make_table(labels=("uninfected", "infected")))
    assert user.bench.data_page.positive.chooser.value() is None
    user.use("svm")
    user.click("Train")
    run = user.session.shown_run
    assert run.positive is None
    recalls = {
        f"Recall: {name}": f"{run.figures.sensitivity[at].value:.1%}" for at, name in enumerate(run.classes)
    }
    assert recalls.items() <= user.tiles().items() and "Sensitivity" not in user.tiles()


def test_the_choice_beside_train_reaches_the_run(user, make_table):
    user.drop(make_table(labels=("healthy", "ill")))
    assert user.bench.data_page.positive.chooser.value() == "ill"
    assert len(user.bench.data_page.findChildren(PositiveChoice)) == 1
    user.use("svm")
    user.go("train")
    user.choose(user.bench.train_page.positive.chooser, "healthy")
    user.click("Train")
    assert user.session.shown_run.positive == "healthy" and "Sensitivity" in user.tiles()
    user.go("data")
    assert user.bench.data_page.positive.chooser.value() == "healthy"


def test_a_cost_goes_with_the_class_that_it_was_for(user, table):
    user.drop(table)
    user.choose(user.bench.data_page.positive.chooser, "b")
    user.use("svm", miss_cost=3)
    user.command("column")
    user.answer("site")
    assert user.messages
    user.click("Train")
    run = user.session.shown_run
    assert (run.classes, run.positive, run.model.target.costs.tolist()) == (("x", "y"), None, [1, 1])
