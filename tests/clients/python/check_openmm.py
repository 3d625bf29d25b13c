"""check_openmm.py [CASE...]: OpenMM's forces in a box of water, against its reference platform."""

import numpy as np
import openmm
from openmm import app, unit

from cases import case, run_cases


@case
def particle_mesh_ewald():
    field, model = app.ForceField("tip3p.xml"), app.Modeller(app.Topology(), [])
    model.addSolvent(field, boxSize=openmm.Vec3(2.2, 2.2, 2.2))
    system = field.createSystem(model.topology, nonbondedMethod=app.PME)

    def forces(platform):
        context = openmm.Context(system, openmm.VerletIntegrator(0.001), openmm.Platform.getPlatform(platform))
        context.setPositions(model.positions)
        found = context.getState(forces=True).getForces(asNumpy=True)
        return found.value_in_unit(unit.kilojoule_per_mole / unit.nanometer)

    expected = forces("Reference")
    assert np.linalg.norm(forces("CUDA") - expected) < 1e-3 * np.linalg.norm(expected)


if __name__ == "__main__":
    run_cases()
