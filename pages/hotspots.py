"""Where does fraud concentrate, beyond chance?"""

from functools import partial

from pages.components import controls, groups_tab, map_tab, role_controls

analysis = role_controls.require_analysis()
role_controls.require_class_that_matters(analysis)
views = {"Map": partial(map_tab.show, analysis), "Groups": partial(groups_tab.show, analysis)}
controls.tabs("hotspots_tab", views)
