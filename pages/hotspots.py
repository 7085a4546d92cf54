"""Where does fraud concentrate, beyond chance?"""

from functools import partial

from pages.hotspots_views import groups_tab, map_tab
from pages.shared import controls, role_controls

analysis = role_controls.require_analysis()
role_controls.require_class_that_matters(analysis)
views = {"Map": partial(map_tab.show, analysis), "Groups": partial(groups_tab.show, analysis)}
controls.tabs("hotspots_tab", views)
