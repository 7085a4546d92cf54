"""The saved model's rankers: the cluster model, boosted trees and their blend."""
