"""DETR (Carion et al., 2020) on the CPU, through OpenVINO."""
