"""SigLIP on the CPU, as OpenVINO graphs."""
