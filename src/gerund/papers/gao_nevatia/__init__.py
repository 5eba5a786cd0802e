"""Gao and Nevatia, 2016: concept trees and alignment networks."""
