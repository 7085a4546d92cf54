"""The Review page's rankers: the cluster model, boosted trees and their blend."""
