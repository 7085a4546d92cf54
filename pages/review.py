"""What do I investigate this week, and what did I decide?"""

from functools import partial

import streamlit as st

from engine.cases.fitting import FIT, fit_model
from engine.storage.decision_log import decisions_in
from pages.review_views import backtest_tab, history_tab, queue_tab, review_controls
from pages.shared import controls, jobs, role_controls, workspace
from pages.shared.text import plain

analysis = role_controls.require_analysis()
role_controls.require_label(analysis)
book = review_controls.current_book(analysis)
fit = jobs.result(
    jobs.ensure(workspace.FIT_JOB, analysis, FIT, lambda: fit_model(analysis, decisions_in(book))),
    "Learning from the past claims, and testing that on the latest of them",
)

choice = fit.model.ensemble.selection.sentence(analysis.review.ranker)
st.markdown(fit.backtest.sentence(analysis.review, plain(fit.model.origin.noun)))
st.caption(plain(f"{fit.backtest.method} {choice} {book.sentence} {fit.decisions_sentence}"))
review_controls.settings(analysis, fit, book)
views = {
    "Queue": partial(queue_tab.queue, analysis, fit, book),
    "Backtest": partial(backtest_tab.show, analysis, fit),
    "Drift and fairness": partial(queue_tab.checks, analysis, fit, book),
    "History": partial(history_tab.show, analysis, book),
    "Report and model": partial(queue_tab.downloads, analysis, fit, book),
}
assert analysis.outcome is not None
has_queue = analysis.new_claims is not None or analysis.outcome.uninvestigated > 0
controls.tabs("review_tab", views, None if has_queue else "Backtest")
